#include <algorithm>

#include <nlohmann/json.hpp>

#include "feed/read/formats.hpp"
#include "feed/read/json/json_scanner.hpp"
#include "feed/read/paging.hpp"

namespace pricefeed {
namespace {

class JsonSplitter final : public Splitter {
 public:
  JsonSplitter(const FeedText& text, const Layout& layout) : layout_(layout), scanner_(text) {}

 private:
  void fill(Chunk& chunk) override {
    using Value = JsonScanner::Value;
    for (Value value{}; !chunk.is_full() && (value = scanner_.next()) != Value::none;) {
      if (value == Value::object && !layout_.record_path.empty() &&
          is_json_record(scanner_.path(), layout_.record_path[0])) {
        ++envelope_.records;
        const std::string_view bytes = scanner_.take_object();
        chunk.add(bytes, scanner_.line(), scanner_.offset());
        continue;
      }
      std::string path = scanner_.path();
      std::ranges::replace(path, '.', '/');
      if (value == Value::object) {
        envelope_.add_group(path);
        link_ = {};
      } else if (value == Value::scalar) {
        note_value(path, scanner_.scalar());
      }
    }
  }

  void note_value(const std::string& path, std::string_view written) {
    const std::string text = written.starts_with('"') ? string_in(written)
                             : written == "null"      ? ""
                                                      : std::string(written);
    const bool is_next = path.ends_with("/rel") && text == "next";
    envelope_.add_value(is_next ? path + "/next" : path, text);
    link_.is_next = link_.is_next || is_next;
    link_.address = path.ends_with("/href") ? text : link_.address;
    if (envelope_.next_page.empty()) {
      envelope_.next_page = is_next_address(path, text) ? text : link_.is_next ? link_.address : "";
    }
  }

  /// One that is broken is reported when the scanner moves on.
  static std::string string_in(std::string_view written) {
    const auto value = nlohmann::json::parse(written, nullptr, false);
    return value.is_string() ? value.get<std::string>() : "";
  }

  /// The object at hand, in case it is like `{"rel": "next", "href": "..."}`.
  struct Link {
    bool is_next = false;
    std::string address;
  } link_;

  const Layout& layout_;
  JsonScanner scanner_;
};

}  // namespace

std::unique_ptr<Splitter> open_json_splitter(const FeedText& text, const Layout& layout) {
  return std::make_unique<JsonSplitter>(text, layout);
}

}  // namespace pricefeed
