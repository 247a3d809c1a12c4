#include "import/delta.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "model/json_writer.hpp"
#include "model/text.hpp"

namespace pricefeed {

void Delta::add(std::string_view id, std::string_view object) {
  const std::string_view members = trim(object.substr(1));
  std::string line =
      fmt::format("{{\"{}\":{}{}{}", id_source, json_string(id), members == "}" ? "" : ",", members);
  std::ranges::replace(line, '\n', ' ');
  lines_.append(line += '\n');
  ++records_;
}

}  // namespace pricefeed
