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

enum { WORTH_A_CALL = 500 }; /* multiplications */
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
#ifdef __x86_64__
    /* OpenBLAS takes slower kernels for a processor that is newer than itself. */
    if (__builtin_cpu_supports("avx512bf16"))
        setenv("OPENBLAS_CORETYPE", "SkylakeX", 0);
#endif
    void *library = dlopen(BLAS_LIBRARY, RTLD_LAZY);
    Gemm *gemm = NULL;
    if (!library || !(*(void **)&gemm = dlsym(library, "cblas_dgemm")))
        fail("cannot load OpenBLAS: %s", dlerror());
    return gemm;
}

static size_t most_rows;

void blas_expect(size_t rows)
{
    most_rows = MAX(most_rows, rows);
}

VECTORISED static void add_plainly(size_t rows, size_t columns, size_t inner, double factor,
                                   Submatrix a, Submatrix b, Submatrix c)
{
    for (size_t i = 0; i < rows; i++)
        for (size_t k = 0; k < inner; k++) {
            double *restrict to = c.at + i * c.stride, left = a.at[i * a.stride + k];
            const double *restrict from = b.at + k * b.stride;
            for (size_t j = 0; j < columns; j++)
                to[j] += factor * (left * from[j]);
        }
}

void blas_add_product(size_t rows, size_t columns, size_t inner, double factor, Submatrix a,
                      Submatrix b, Submatrix c)
{
    static Gemm *gemm;
    static bool tried;
    if (!tried && MAX(rows, most_rows) > BLAS_SMALL) {
        gemm = load(MAX(rows, most_rows));
        tried = true;
    }
    if (gemm && rows * columns * inner > WORTH_A_CALL)
        gemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)rows, (int)columns, (int)inner, factor,
             a.at, (int)a.stride, b.at, (int)b.stride, 1, c.at, (int)c.stride);
    else
        add_plainly(rows, columns, inner, factor, a, b, c);
}
