#include "cuda/runtime/replay.cuh"

#include <cstdio>
#include <cstdlib>
#include <utility>

/* Making a graph costs about as much as issuing its work this many times. */
static const int TIMES_BEFORE_CAPTURE = getenv("K_TIMES") ? atoi(getenv("K_TIMES")) : 6;
constexpr size_t MOST_KNOWN = 512;
static long K_live, K_graph, K_made;
static struct KStats {
    ~KStats()
    {
        if (getenv("K_STATS"))
            fprintf(stderr, "live %ld graph %ld made %ld\n", K_live, K_graph, K_made);
    }
} K_stats;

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
    status = cudaGraphInstantiate(&graph, captured, getenv("K_NOPRIO") ? 0 : cudaGraphInstantiateFlagUseNodePriority);
    cudaGraphDestroy(captured);
    K_made++;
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
            K_graph += work.size();
            return status != cudaSuccess ? status : cudaGraphLaunch(entry.graph, stream);
        }
    }
    K_live += work.size();
    for (const auto &piece : work)
        piece();
    return cudaSuccess;
}
