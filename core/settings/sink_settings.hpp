#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "base/time/time.hpp"
#include "settings/option.hpp"

namespace pricefeed {

enum class SinkType : std::uint8_t { rabbitmq, webhook, folder, postgresql, unset };
inline const std::vector<std::string> sink_type_names{"rabbitmq", "webhook", "folder", "postgresql"};

struct SinkOptions {
  SinkType type = SinkType::unset;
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
  std::string schema = "pricefeed";
  std::string server;

  bool operator==(const SinkOptions&) const = default;
};

Options sink_options(SinkOptions& sink);

/// The tables `[sinks.NAME]`.
Binding sink_tables(std::map<std::string, SinkOptions>& sinks);

}  // namespace pricefeed
