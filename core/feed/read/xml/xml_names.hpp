#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace pricefeed {

/// An element's name with `g:` for Google's namespace, whatever prefix the feed gives it.
class XmlNames {
 public:
  /// Takes note of an attribute, which may declare the namespace.
  void notice(std::string_view name, std::string_view value) {
    if (name.starts_with("xmlns:") && value.find("base.google.com/ns/1.0") != std::string_view::npos) {
      prefix_ = std::string(name.substr(6)) + ':';
    }
  }

  void notice(std::span<const char* const> attributes) {
    for (std::size_t at = 0; at + 1 < attributes.size(); at += 2) {
      notice(attributes[at], attributes[at + 1]);
    }
  }

  /// The name with `g:` as its prefix; nothing when it is right as it is.
  std::optional<std::string> renamed(std::string_view name) const {
    if (prefix_ == "g:" || !name.starts_with(prefix_)) {
      return std::nullopt;
    }
    return "g:" + std::string(name.substr(prefix_.size()));
  }

  const std::string& prefix() const { return prefix_; }

 private:
  std::string prefix_ = "g:";
};

}  // namespace pricefeed
