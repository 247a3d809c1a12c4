#include "property.hpp"
#include "read/csv_lines.hpp"
#include "read/csv_splitter.hpp"

namespace pricefeed {
namespace {

File file_with(std::string_view bytes) {
  File file = File::nameless(scratch_folder());
  file.append(bytes);
  return file;
}

TEST_CASE("any cells that are quoted by the rules are split back") {
  check_property([] {
    std::vector<std::string> cells(1 + pick(4));
    std::string row;
    for (std::string& cell : cells) {
      cell = *rc::gen::container<std::string>(rc::gen::elementOf(std::string("a,\" \n")));
      row += row.empty() ? "\"" : ",\"";
      for (const char c : cell) {
        row.append(c == '"' ? 2 : 1, c);
      }
      row += '"';
    }
    const File file = file_with(row);
    const FeedText text(file, "", "");
    CsvLines lines(text);
    CsvSplitter splitter(',', '"');
    for (auto state = splitter.split(lines.next().value()); state != CsvSplitter::State::complete;) {
      state = splitter.resume(lines.next().value());
    }
    RC_ASSERT(splitter.size() == cells.size());
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
      RC_ASSERT(std::string(splitter[cell]) == cells[cell]);
    }
  });
}

TEST_CASE("a converted text, which arrives in short blocks, is read to its end") {
  std::string utf16 = "\xFF\xFE";
  for (int line = 0; line < 40'000; ++line) {
    utf16.append("\x3D\xD8\x00\xDE\n\0", 6);  // A surrogate pair, which some block will cut in two.
  }
  const File file = file_with(utf16);
  const FeedText text(file, "", "");
  CsvLines lines(text);
  int whole = 0;
  while (const auto line = lines.next()) {
    whole += line == "😀" ? 1 : 0;
  }
  CHECK(whole == 40'000);
  CHECK_FALSE(lines.ended_mid_line());
}

TEST_CASE("a file that ends exactly with a block and without a newline keeps its last line") {
  const std::size_t size = GENERATE(2U << 24, (2U << 24) - 1, 3U << 24);
  std::string bytes(size, 'x');
  for (std::size_t end = size - 4; end > 1000; end -= 1000) {
    bytes[end] = '\n';
  }
  const File file = file_with(bytes);
  const FeedText text(file, "", "");
  CsvLines lines(text);
  std::size_t total = 0;
  while (const auto line = lines.next()) {
    total += line->size() + 1;
  }
  CHECK(total == size + 1);
  CHECK(lines.ended_mid_line());
}

}  // namespace
}  // namespace pricefeed
