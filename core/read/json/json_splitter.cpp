#include <algorithm>

#include "read/formats.hpp"
#include "read/json/json_scanner.hpp"

namespace pricefeed {
namespace {

class JsonSplitter final : public Splitter {
 public:
  JsonSplitter(const FeedText& text, const Layout& layout) : layout_(layout), scanner_(text) {}

 private:
  void fill(Chunk& chunk) override {
    while (!chunk.is_full() && move_to_record()) {
      const std::string_view bytes = scanner_.take_object();
      chunk.add(bytes, scanner_.line(), scanner_.offset());
    }
  }

  /// Moves to the next record. Returns false at the end of the text.
  bool move_to_record() {
    using Value = JsonScanner::Value;
    for (Value value = scanner_.next(); value != Value::none; value = scanner_.next()) {
      if (value == Value::object && !layout_.record_path.empty() &&
          is_json_record(scanner_.path(), layout_.record_path[0])) {
        ++envelope_.records;
        return true;
      }
      if (layout_.is_guessed && envelope_.records > 0) {
        throw WrongGuess();
      }
      std::string path = scanner_.path();
      std::ranges::replace(path, '.', '/');
      if (value == Value::object) {
        envelope_.add_group(path);
      } else if (value == Value::scalar) {
        const std::string_view written = scanner_.scalar();
        path += path.ends_with("/rel") && written == R"("next")" ? "/next" : "";
        envelope_.add_value(path, written.starts_with('"') ? written.substr(1, written.size() - 2)
                                  : written == "null"      ? ""
                                                           : written);
      }
    }
    return false;
  }

  const Layout& layout_;

  JsonScanner scanner_;
};

}  // namespace

std::unique_ptr<Splitter> open_json_splitter(const FeedText& text, const Layout& layout) {
  return std::make_unique<JsonSplitter>(text, layout);
}

}  // namespace pricefeed
