kerf_add_library(worker PUBLIC kerf_suite_run kerf_wire PRIVATE ${CMAKE_DL_LIBS})
