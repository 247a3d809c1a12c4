if(PRICEFEED_SANITIZE)
  # Unoptimised, which builds in half the time, and with the standard library's bounds checks.
  set(CMAKE_CXX_FLAGS_RELEASE "-O0 -g1 -D_GLIBCXX_ASSERTIONS")
  add_compile_options(-fsanitize=${PRICEFEED_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${PRICEFEED_SANITIZE})
  # Linked in, a sanitizer comes before the libraries that the tests preload.
  add_link_options("$<$<CXX_COMPILER_ID:GNU>:-static-libasan;-static-libubsan;-static-libtsan>")
endif()
