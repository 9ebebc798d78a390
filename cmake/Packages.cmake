# `cpack` in the build folder makes a tarball and, on Debian and its kin, a .deb.

set(CPACK_GENERATOR TGZ)
find_program(KERF_DPKG_SHLIBDEPS dpkg-shlibdeps)
if(KERF_DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()

set(CPACK_PACKAGE_FILE_NAME kerf-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The kerf authors" CACHE STRING "The .deb's maintainer")
set(CPACK_PACKAGE_DESCRIPTION
    "kerf runs benchmarks of OpenCL, CUDA and Vulkan kernels on every device, checks
their results, stores the times in one SQLite file, and says what got slower.
It comes with the headers and the CMake package that plugins are built with.")
set(CPACK_STRIP_FILES ON)
set(CPACK_SOURCE_GENERATOR "")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The schema needs STRICT tables, which no linked symbol tells.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libsqlite3-0 (>= 3.37)")
# A driver is no dependency: vendors install theirs outside dpkg, and stored results need none.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, g++, git, libvulkan1, sqlite3")

include(CPack)
