#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>

#include "base/os/log.hpp"

int main(int argc, char** argv) {
  pricefeed::log::start(pricefeed::log::Style::silent);
  return Catch::Session().run(argc, argv);
}
