/* OpenBLAS is loaded when first needed, not linked: on loading it starts a pool of threads that
 * spin and reserve hundreds of megabytes, which most runs have no use for and parallel runs pay
 * for. */
#include "matrix/blas.h"

#include <cblas.h>
#include <dlfcn.h>
#include <omp.h>
#include <stdio.h>

#include "base/alloc.h"
#include "base/report.h"
#include "matrix/memory.h"
#include "matrix/vector.h"

enum { THREADED = 512 };     /* rows, from which its threads pay */
#define BYTES_PER_THREAD 3e8 /* of address space: short of it, OpenBLAS retries for ever */

typedef __typeof__(cblas_dgemm) Gemm;

static Gemm *load(size_t n)
{
    int threads = n < THREADED ? 1 : omp_get_max_threads();
    while (threads && !memory_reserve(threads * BYTES_PER_THREAD))
        threads--;
    if (!threads)
        return NULL;
    char count[16];
    snprintf(count, sizeof count, "%d", threads);
    setenv("OPENBLAS_NUM_THREADS", count, 1);
    void *library = dlopen(BLAS_LIBRARY, RTLD_LAZY);
    Gemm *gemm = NULL;
    if (!library || !(*(void **)&gemm = dlsym(library, "cblas_dgemm")))
        fail("cannot load OpenBLAS: %s", dlerror());
    return gemm;
}

void blas_multiply(size_t n, double factor, const double *a, const double *b, double *c)
{
    static Gemm *gemm;
    if (n > BLAS_SMALL && !gemm)
        gemm = load(n);
    if (n > BLAS_SMALL && gemm) {
        int size = (int)n;
        gemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, size, size, size, factor, a, size, b, size,
             0, c, size);
        return;
    }
    vector_clear(c, n * n);
    for (size_t i = 0; i < n; i++)
        for (size_t k = 0; k < n; k++)
            vector_add(c + i * n, a[i * n + k], b + k * n, n);
    vector_scale(c, factor, n * n);
}
