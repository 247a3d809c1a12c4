#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "model/time.hpp"

namespace pricefeed {

struct SinkOptions {
  std::string type;  ///< "rabbitmq", "webhook" or "folder".
  std::vector<std::string> feeds;
  Seconds alert_after{60};
  Seconds timeout{30};

  std::string url;
  std::filesystem::path ca_file;
  std::string secret;
  std::string exchange;
  std::string queue = "pricefeed";

  std::filesystem::path path;
  std::string format = "jsonl";

  bool operator==(const SinkOptions&) const = default;
};

}  // namespace pricefeed
