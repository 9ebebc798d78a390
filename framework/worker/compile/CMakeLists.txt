kerf_add_library(compile PUBLIC kerf_core kerf_system PRIVATE Boost::headers ${CMAKE_DL_LIBS})

set(prelude conversions.cuh functions.cuh maths.cuh predefined.h scalars.cuh standard.cuh sub_group.h
            vectors.cuh work_items.cuh)
list(TRANSFORM prelude PREPEND ${PROJECT_SOURCE_DIR}/kernels/prelude/)
kerf_embed(kerf_compile ${prelude})
