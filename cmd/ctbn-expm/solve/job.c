#include "solve/job.h"

#include "matrix/vector.h"
#include "solve/limit.h"

const double *job_limit(Job *job, const double *from)
{
    const Chain *chain = job->chain;
    if (job->sought)
        return job->limit;
    job->sought = true;
    job->limit = vector_new(chain->op);
    vector_copy(job->limit, from, chain->n);
    if (!limit_law(chain, job->tolerance / 2, job->limit)) {
        vector_free(chain->op, job->limit);
        job->limit = NULL;
    }
    return job->limit;
}

void job_extend_constant(const Job *job, size_t first, double now, const double *level,
                         const double *area)
{
    size_t size = job->projection->size;
    for (size_t i = first; i < job->count; i++) {
        double *out = job->out + i * size;
        vector_copy(out, level, size);
        if (job->measure != AT_INSTANT) {
            vector_scale(out, 1 - now / job->times[i], size);
            vector_add(out, 1 / job->times[i], area, size);
        }
    }
}
