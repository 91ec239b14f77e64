// Kernels often include this header and use none of it. A use is an error that names it.
