add_library(kerf_compile STATIC
  condition.cpp cuda_compiler.cpp declarations.cpp diagnosis.cpp headers.cpp includes.cpp
  initialisers.cpp kernels.cpp macros.cpp nvrtc.cpp options.cpp preprocessor.cpp program_cache.cpp
  ptxas_log.cpp reflection.cpp tokens.cpp translation.cpp vectors.cpp words.cpp)
target_link_libraries(kerf_compile PUBLIC kerf_core kerf_system PRIVATE ${CMAKE_DL_LIBS})

set(prelude conversions.cuh functions.cuh maths.cuh predefined.h scalars.cuh sub_group.h vectors.cuh
            work_items.cuh)
list(TRANSFORM prelude PREPEND ${PROJECT_SOURCE_DIR}/kernels/prelude/)
kerf_embed(kerf_compile ${prelude})
