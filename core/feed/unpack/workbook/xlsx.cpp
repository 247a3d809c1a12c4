#include <algorithm>
#include <charconv>
#include <map>

#include "base/memory/large_array.hpp"
#include "base/os/output_file.hpp"
#include "base/text/text.hpp"
#include "feed/unpack/workbook/number_format.hpp"
#include "feed/unpack/workbook/sheet_writer.hpp"
#include "feed/unpack/workbook/workbook_xml.hpp"

namespace pricefeed {

namespace {

using Attributes = WorkbookXml::Attributes;

bool is_set(std::string_view flag) {
  return flag == "1" || flag == "true";
}

/// Excel writes a control character as `_x000D_`, and the underscore before such a text as `_x005F_`.
void resolve_escapes(std::string& text) {
  std::string resolved;
  std::size_t copied = 0;
  for (std::size_t at = 0; (at = text.find("_x00", at)) != std::string::npos && at + 6 < text.size(); ++at) {
    if (unsigned char code = 0;
        text[at + 6] == '_' && std::from_chars(&text[at + 4], &text[at + 6], code, 16).ptr == &text[at + 6] &&
        code < 0x80) {
      resolved.append(text, copied, at - copied) += static_cast<char>(code);
      copied = (at += 6) + 1;
    }
  }
  if (copied > 0) {
    text = resolved.append(text, copied);
  }
}

/// The texts that an xlsx file's cells refer to by number. Those past the first 32 MiB are on disk.
class SharedStrings {
 public:
  explicit SharedStrings(std::filesystem::path folder) : folder_(std::move(folder)) {}

  void add(std::string_view text) {
    if (bounds_.size() > 30'000'000) {
      refuse_workbook("it has over 30 million texts");
    }
    if (!other_texts_ && first_texts_.size() + text.size() > std::size_t{32} << 20) {
      other_texts_.emplace(File::nameless(folder_));
    }
    other_texts_ ? other_texts_->append(text) : void(first_texts_ += text);
    bounds_.push_back(bounds_[bounds_.size() - 1] + text.size());
  }

  /// The text is valid until the next call.
  std::string_view at(std::int64_t number) {
    const auto position = static_cast<std::size_t>(number);
    if (position >= bounds_.size() - 1) {
      refuse_workbook("a cell refers to a text that is not there");
    }
    const std::size_t size = bounds_[position + 1] - bounds_[position];
    if (bounds_[position + 1] <= first_texts_.size()) {
      return std::string_view(first_texts_).substr(bounds_[position], size);
    }
    const std::size_t begin = bounds_[position] - first_texts_.size();
    if (begin < block_begin_ || begin + size > block_begin_ + block_.size()) {
      block_.resize(std::max<std::size_t>(size, 4096));
      block_.resize(other_texts_->flushed().read_at(static_cast<std::int64_t>(block_begin_ = begin), block_));
    }
    return std::string_view(block_).substr(begin - block_begin_, size);
  }

 private:
  std::filesystem::path folder_;
  LargeArray<std::size_t> bounds_{1, 0};
  std::string first_texts_;
  std::optional<BufferedFile> other_texts_;
  std::string block_;  ///< Of the other texts. Cells mostly use them in their order.
  std::size_t block_begin_ = 0;
};

/// Gathers a text from its runs, without the phonetic hints between them.
class RichTextListener : public WorkbookXml::Listener {
 public:
  void open(std::string_view name, Attributes /*attributes*/) override {
    is_in_hint_ = is_in_hint_ || name == "rPh";
    text_target = name == "t" && !is_in_hint_ ? &text_ : nullptr;
  }

  void close(std::string_view name) override {
    is_in_hint_ = is_in_hint_ && name != "rPh";
    text_target = nullptr;
  }

 protected:
  ~RichTextListener() = default;

  std::string text_;

 private:
  bool is_in_hint_ = false;
};

class SharedStringsListener final : public RichTextListener {
 public:
  explicit SharedStringsListener(SharedStrings& strings) : strings_(strings) {}

  void close(std::string_view name) override {
    RichTextListener::close(name);
    if (name == "si") {
      resolve_escapes(text_);
      strings_.add(text_);
      text_.clear();
    }
  }

 private:
  SharedStrings& strings_;
};

/// What all the sheets of a workbook share.
struct XlsxContext {
  SharedStrings strings;
  std::vector<NumberFormat> formats{};  ///< By a cell's style.
  bool counts_from_1904 = false;
  /// The program that wrote it has left the formulas to the first spreadsheet that opens it.
  bool is_uncalculated = false;
};

class XlsxSheetListener final : public RichTextListener {
 public:
  XlsxSheetListener(XlsxContext& context, SheetWriter& sheet) : context_(context), sheet_(sheet) {}

  void open(std::string_view name, Attributes attributes) override {
    RichTextListener::open(name, attributes);
    if (name == "c") {
      column_ = column_of(attributes["r"]).value_or(column_ + 1);
      type_ = attributes["t"];
      style_ = static_cast<std::size_t>(parse_integer(attributes["s"]).value_or(0));
      has_formula_ = false;
      text_.clear();
      value_.clear();
    } else if (name == "v") {
      text_target = &value_;
    } else if (name == "row") {
      row_ = std::clamp<std::int64_t>(parse_integer(attributes["r"]).value_or(row_ + 2), 0, INT32_MAX) - 1;
      column_ = -1;
    }
    has_formula_ = has_formula_ || name == "f";
  }

  void close(std::string_view name) override {
    RichTextListener::close(name);
    if (name == "c") {
      add_cell();
    } else if (name == "row") {
      sheet_.end_row(row_);
    }
  }

 private:
  /// The 2 of `C17`.
  static std::optional<std::int64_t> column_of(std::string_view reference) {
    std::int64_t number = 0;
    for (const char letter : reference.substr(0, 4)) {
      number = is_letter(letter) ? 26 * number + (letter & 0x1F) : number;
    }
    return number > 0 ? std::optional(number - 1) : std::nullopt;
  }

  void add_cell() {
    using Kind = SheetWriter::Kind;
    // A cell may have both an inline string and a value, and its type says which counts.
    if (!value_.empty() && (text_.empty() || type_ != "inlineStr")) {
      text_ = value_;
    }

    if (text_.empty() || (has_formula_ && context_.is_uncalculated && text_ == "0")) {
      sheet_.add_cell(column_, Kind::error,
                      has_formula_ && (type_ != "str" || !text_.empty()) ? SheetWriter::no_value : "");
    } else if (const auto number = parse_double(type_.empty() || type_ == "n" ? trim(text_) : "")) {
      static const NumberFormat general;
      const NumberFormat& format = style_ < context_.formats.size() ? context_.formats[style_] : general;
      format.is_date
          ? sheet_.add_cell(column_, Kind::text, date_of_serial(*number, context_.counts_from_1904))
          : sheet_.add_number(column_, *number, format);
    } else if (type_ == "s") {
      sheet_.add_cell(column_, Kind::text, context_.strings.at(parse_integer(trim(text_)).value_or(-1)));
    } else if (type_ == "b") {
      sheet_.add_cell(column_, Kind::text, is_set(text_) ? "true" : "false");
    } else {
      resolve_escapes(text_);
      sheet_.add_cell(column_, type_ == "e" ? Kind::error : Kind::text,
                      type_ == "d" ? without_midnight(text_) : text_);
    }
  }

  XlsxContext& context_;
  SheetWriter& sheet_;
  std::int64_t row_ = -1;
  std::int64_t column_ = -1;
  std::string type_;
  std::string value_;
  std::size_t style_ = 0;
  bool has_formula_ = false;
};

std::vector<NumberFormat> read_formats(WorkbookXml& workbook, const std::string& path) {
  std::map<std::int64_t, NumberFormat> custom;
  std::vector<NumberFormat> formats;
  bool is_in_cell_styles = false;
  workbook.for_each_element(path, [&](std::string_view name, Attributes attributes) {
    const std::int64_t id = parse_integer(attributes["numFmtId"]).value_or(0);
    is_in_cell_styles = name == "cellXfs" || (is_in_cell_styles && name != "cellStyleXfs");
    if (name == "numFmt") {
      custom.try_emplace(id, NumberFormat::of_code(attributes["formatCode"]));
    } else if (name == "xf" && is_in_cell_styles) {
      formats.push_back(custom.contains(id) ? custom[id] : NumberFormat::built_in(id));
    }
  });
  return formats;
}

struct Relationship {
  std::string type;  ///< The last word of its URL, such as "worksheet".
  std::string path;
};

/// The files that the file at that path refers to, by their ids. An empty path is the workbook as a whole.
std::map<std::string, Relationship, std::less<>> relationships_of(WorkbookXml& workbook,
                                                                  const std::filesystem::path& path) {
  std::map<std::string, Relationship, std::less<>> found;
  const std::filesystem::path folder = path.parent_path();
  const auto add = [&](std::string_view /*name*/, Attributes attributes) {
    const std::string_view type = attributes["Type"];
    if (found.size() < 10'000) {
      found[std::string(shortened(attributes["Id"], 200))] = {
          std::string(shortened(type.substr(type.rfind('/') + 1), 200)),
          (folder / shortened(attributes["Target"], 1000)).lexically_normal().relative_path()};
    }
  };
  workbook.for_each_element(folder / "_rels" / (path.filename().native() + ".rels"), add);
  return found;
}

}  // namespace

void read_xlsx(WorkbookXml& workbook, const std::vector<std::string>& paths, SheetWriter& sheets) {
  const auto main = std::ranges::find_if(paths, [](const std::string& path) {
    return fits_pattern(path, "*/workbook*.xml") || fits_pattern(path, "workbook.xml");
  });
  if (main == paths.end()) {
    return;
  }
  const auto files = relationships_of(workbook, *main);
  XlsxContext context{SharedStrings(workbook.spooling().folder)};
  for (const auto& [id, file] : files) {
    if (file.type == "styles") {
      context.formats = read_formats(workbook, file.path);
    } else if (file.type == "sharedStrings" &&
               std::ranges::count(paths, ascii_lower(file.path), ascii_lower) > 0) {
      SharedStringsListener listener(context.strings);
      workbook.read(file.path, listener);
    }
  }

  struct Sheet {
    std::string name;
    bool is_hidden;
    const Relationship* file;
  };
  std::vector<Sheet> listed_sheets;
  workbook.for_each_element(*main, [&](std::string_view name, Attributes attributes) {
    context.counts_from_1904 |= name == "workbookPr" && is_set(attributes["date1904"]);
    context.is_uncalculated |= name == "calcPr" && is_set(attributes["fullCalcOnLoad"]);
    if (const auto file = files.find(attributes["id"]);
        name == "sheet" && file != files.end() && file->second.type == "worksheet") {
      listed_sheets.push_back({std::string(shortened(attributes["name"], 200)),
                               ascii_lower(attributes["state"]).ends_with("hidden"), &file->second});
    }
  });
  for (const Sheet& sheet : listed_sheets) {
    sheets.start_sheet(sheet.name, sheet.is_hidden);
    XlsxSheetListener listener(context, sheets);
    workbook.read(sheet.file->path, listener);
  }
}

}  // namespace pricefeed
