kerf_add_library(system PUBLIC kerf_core Threads::Threads PRIVATE ${CMAKE_DL_LIBS})
