kerf_add_library(builds PUBLIC kerf_system PRIVATE OpenSSL::Crypto)
