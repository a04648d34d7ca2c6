#include "solve/job.h"

#include <math.h>

#include "base/alloc.h"
#include "matrix/vector.h"
#include "solve/classes.h"

static bool is_possible(Job *job, size_t cell)
{
    const Chain *chain = job->chain;
    if (!job->possible) {
        Classes classes = classes_find(chain, job->start);
        double *reached = vector_new(chain->op);
        for (size_t i = 0; i < chain->n; i++)
            reached[i] = classes.of[i] != CLASS_UNREACHED;
        job->possible = NEW(double, job->projection->size);
        projection_apply(job->projection, reached, job->possible);
        vector_free(chain->op, reached);
        free(classes.of);
    }
    return job->possible[cell] > 0;
}

double job_least(Job *job, const double *cells)
{
    double least = INFINITY;
    for (size_t i = 0; i < job->projection->size; i++)
        if (cells[i] < least && (cells[i] > 0 || is_possible(job, i)))
            least = cells[i];
    return fmax(least, JOB_SMALLEST);
}

bool job_allows(Job *job, double error, const double *cells)
{
    return job->relative == 0 || error <= job->relative * job_least(job, cells);
}
