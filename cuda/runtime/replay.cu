#include "cuda/runtime/replay.cuh"

#include <utility>

/* Making a graph costs about as much as issuing its work this many times. */
constexpr int TIMES_BEFORE_CAPTURE = 6;
constexpr size_t MOST_KNOWN = 512;

void Replay::forget()
{
    for (const auto &[spelled, entry] : known)
        if (entry.graph)
            cudaGraphExecDestroy(entry.graph);
    known.clear();
}

cudaError_t Replay::capture(cudaStream_t stream, const std::vector<std::function<void()>> &work, cudaGraphExec_t &graph)
{
    cudaError_t status = cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal);
    if (status != cudaSuccess)
        return status;
    is_capturing = true;
    for (const auto &piece : work)
        piece();
    is_capturing = false;
    cudaGraph_t captured = nullptr;
    if ((status = cudaStreamEndCapture(stream, &captured)) != cudaSuccess)
        return status;
    /* Without the flag, the side stream loses its priority. */
    status = cudaGraphInstantiate(&graph, captured, cudaGraphInstantiateFlagUseNodePriority);
    cudaGraphDestroy(captured);
    return status;
}

cudaError_t Replay::flush(cudaStream_t stream, bool stands_alone)
{
    /* A piece may flush, or even forget. */
    const auto work = std::exchange(held, {});
    const std::string spelled = std::exchange(key, {});
    if (stands_alone) {
        if (known.size() == MOST_KNOWN)
            forget();
        Known &entry = known[spelled];
        if (entry.graph || ++entry.times > TIMES_BEFORE_CAPTURE) {
            const cudaError_t status = entry.graph ? cudaSuccess : capture(stream, work, entry.graph);
            return status != cudaSuccess ? status : cudaGraphLaunch(entry.graph, stream);
        }
    }
    for (const auto &piece : work)
        piece();
    return cudaSuccess;
}
