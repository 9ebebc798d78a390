# The docs quote these files, and the tests run them.
add_custom_target(kerf_examples)

file(GLOB files CONFIGURE_DEPENDS *.cpp)
foreach(file IN LISTS files)
  get_filename_component(name ${file} NAME_WE)
  kerf_add_plugin(kerf_example_${name} NAME ${name} FOLDER ${PROJECT_BINARY_DIR}/tests/examples
                  SOURCES ${name}.cpp)
  add_dependencies(kerf_examples kerf_example_${name})
endforeach()
