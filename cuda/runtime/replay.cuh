/* Replays work that comes again and again as CUDA graphs. A small system's kernels take less time than their launches.
 *
 * Work is held back until a flush, with a key that spells out all of its arguments. The first times that a key comes,
 * its work is issued piece by piece; then it is captured. So a graph never does other work than was asked for. */
#ifndef CUDA_RUNTIME_REPLAY_CUH
#define CUDA_RUNTIME_REPLAY_CUH

#include <cuda_runtime.h>

#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "cuda/runtime/spelling.cuh"

class Replay
{
  public:
    bool is_capturing = false;

    ~Replay()
    {
        forget();
    }

    size_t pieces() const
    {
        return held.size();
    }

    /* `arguments` must be all that the work depends on. */
    template <class Work, class... Arguments>
    void hold(Work work, const Arguments &...arguments)
    {
        static const char kind_of_work = 0;
        spell(key, &kind_of_work);
        (spell(key, arguments), ...);
        held.emplace_back(std::move(work));
    }

    /* With `stands_alone`, whatever has gone to other streams has come back to this one. */
    cudaError_t flush(cudaStream_t stream, bool stands_alone);
    void forget(); /* When something that no key spells out has changed. */

  private:
    struct Known {
        int times;
        cudaGraphExec_t graph;
    };
    std::vector<std::function<void()>> held;
    std::string key;
    std::unordered_map<std::string, Known> known;

    cudaError_t capture(cudaStream_t stream, const std::vector<std::function<void()>> &work, cudaGraphExec_t &graph);
};

#endif
