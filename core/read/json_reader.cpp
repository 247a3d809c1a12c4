#include "read/json_reader.hpp"

#include <deque>

#include <nlohmann/json.hpp>

#include "read/json_scanner.hpp"
#include "read/source.hpp"

namespace pricefeed {
namespace {

using nlohmann::json;

/// Lists one record's values under their dotted keys. An array gives its key several values.
class Flattener final : public json::json_sax_t {
 public:
  struct Leaf {
    std::string name;
    std::string text;
    bool is_literal;  ///< A number, true or false.
  };

  bool flatten(std::string_view object) {
    leaves.clear();
    path_.clear();
    starts_.clear();
    return json::sax_parse(object, this);
  }

  // A number keeps the digits that it was written with: 7.10 may be an id, and a price is no double.
  bool number_float(number_float_t /*value*/, const string_t& written) override { return add(written, true); }
  bool number_integer(number_integer_t value) override { return add(std::to_string(value), true); }
  bool number_unsigned(number_unsigned_t value) override { return add(std::to_string(value), true); }
  bool boolean(bool value) override { return add(value ? "true" : "false", true); }
  bool string(string_t& value) override { return add(value, false); }
  bool null() override { return add("", false); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_array(std::size_t /*size*/) override { return true; }
  bool end_array() override { return true; }

  bool start_object(std::size_t /*size*/) override {
    starts_.push_back(path_.size());
    first_leaf_ = leaves.size();
    return true;
  }

  bool key(string_t& name) override {
    path_.resize(starts_.back());
    append_json_key(path_, name);
    return true;
  }

  bool end_object() override {
    path_.resize(starts_.back());
    starts_.pop_back();
    // As in Google's XML, a shipping cost for another country is not this shop's.
    const auto own = leaves.begin() + static_cast<std::ptrdiff_t>(std::min(first_leaf_, leaves.size()));
    const auto is_elsewhere = [&](const Leaf& leaf) {
      return leaf.name == "shipping.country" && leaf.text.size() == 2 && ascii_upper(leaf.text) != country;
    };
    if (!country.empty() && path_ == "shipping" && std::any_of(own, leaves.end(), is_elsewhere)) {
      leaves.erase(own, leaves.end());
    }
    return true;
  }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const json::exception& error) override {
    const std::string_view words = error.what();
    const std::size_t dash = words.find(" - ");
    fault = words.substr(dash == std::string_view::npos ? words.find("] ") + 2 : dash + 3);
    fault.resize(std::min(fault.size(), fault.find("; last read")));
    fault = fault.find("end of input") == std::string::npos ? fault : "the file seems to be cut off";
    fault_offset = static_cast<std::int64_t>(position) - 1;
    return false;
  }

  std::string country;
  std::deque<Leaf> leaves;
  std::string fault;
  std::int64_t fault_offset = 0;

 private:
  bool add(std::string text, bool is_literal) {
    constexpr std::size_t most_leaves = 100'000;
    if (leaves.size() == most_leaves) {
      fault = "the record has over 100,000 values";
      fault_offset = 0;
      return false;
    }
    leaves.push_back({path_, std::move(text), is_literal});
    return true;
  }

  std::string path_;
  std::vector<std::size_t> starts_;
  std::size_t first_leaf_ = 0;  ///< Of the object that was opened last.
};

class JsonReader final : public Reader {
 public:
  JsonReader(const FeedText& text, const Layout& layout, const Selection& selection)
      : text_(text),
        layout_(layout),
        seed_(selection.seed),
        scanner_(text),
        finder_(selection.sources, selection.country) {
    record_.values.resize(selection.sources.size());
    flattener_.country = selection.country;
  }

  const Record* next(const PassOver& pass_over) override {
    for (auto value = scanner_.next(); value != JsonScanner::Value::none; value = scanner_.next()) {
      if (value != JsonScanner::Value::object || layout_.record_path.empty() ||
          !is_json_record(scanner_.path(), layout_.record_path[0])) {
        continue;
      }
      const std::string_view bytes = scanner_.take_object();
      record_.line = scanner_.line();
      record_.hash = hash_of(bytes, seed_);
      if (!pass_over(record_.hash, record_.line)) {
        fill_values(bytes);
        return &record_;
      }
    }
    return nullptr;
  }

  void for_each_field(const VisitField& visit) override {
    for (const auto& leaf : flattener_.leaves) {
      visit(leaf.name, leaf.text);
    }
  }

  std::vector<std::string> names() const override { return finder_.names(); }

 private:
  void fill_values(std::string_view bytes) {
    if (!flattener_.flatten(bytes)) {
      refuse_json(text_, scanner_.offset() + flattener_.fault_offset, flattener_.fault);
    }
    record_.clear_values();
    for (const auto& leaf : flattener_.leaves) {
      for (const std::size_t source : finder_.wanting(leaf.name)) {
        record_.add(source, leaf.text);
        if (leaf.is_literal) {
          record_.literals.push_back(leaf.text.data());
        }
      }
    }
    std::ranges::sort(record_.literals);
  }

  const FeedText& text_;
  const Layout& layout_;
  Hash seed_;
  JsonScanner scanner_;
  SourceFinder finder_;
  Flattener flattener_;
  Record record_;
};

}  // namespace

std::unique_ptr<Reader> open_json_reader(const FeedText& text, const Layout& layout,
                                         const Selection& selection) {
  return std::make_unique<JsonReader>(text, layout, selection);
}

}  // namespace pricefeed
