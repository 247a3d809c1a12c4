#include "base/net/postgres_address.hpp"

#include <string_view>

#include <libpq-fe.h>

#include "base/os/c_library.hpp"

namespace pricefeed {

std::optional<std::string> postgres_destination(const std::string& url) {
  const Handle<PQconninfoOption, PQconninfoFree> options(url.empty() ? nullptr
                                                                     : PQconninfoParse(url.c_str(), nullptr));
  if (!options) {
    return std::nullopt;
  }
  std::string destination;
  for (const PQconninfoOption* option = options.get(); option->keyword != nullptr; ++option) {
    if (const std::string_view key = option->keyword;
        option->val != nullptr && (key == "host" || key == "port" || key == "dbname")) {
      destination.append(option->val) += ' ';
    }
  }
  return destination;
}

}  // namespace pricefeed
