#include <catch2/catch.hpp>

#include "feed/read/csv/csv_cells.hpp"
#include "feed/read/records_in.hpp"
#include "property.hpp"

namespace pricefeed {
namespace {

TEST_CASE("any cells that are quoted by the rules end their row where it ends, and are split back") {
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
    CsvCells found(',', '"');
    RC_ASSERT(found.end_of_row(row + "\nnext\n") == row.size());
    RC_ASSERT(found.split(row) == CsvCells::Fault::none);
    RC_ASSERT(found.size() == cells.size());
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
      RC_ASSERT(std::string(found[cell]) == cells[cell]);
    }
  });
}

TEST_CASE("CSV rows keep their lines, and a fault comes after the rows before it") {
  const auto [rows, expected] = GENERATE(table<std::string, Lines>({
      {"A,1\r\n\r\n,\n\"B\r\nb\",2\nC,3", {"2:A=1", "5:B\nb=2", "7:C=3"}},
      {"27\" screen,1\n \"B,\"\"b\" ,2\n", {"2:27\" screen=1", "3:B,\"b=2"}},
      {"A,1\nB,1,9\n", {"2:A=1", "column_count at 3"}},
      {"A,1\n\"B,2\nC,3\n", {"2:A=1", "quote_broken at 3"}},
      {"A,1\n\"B\"b,2\n", {"2:A=1", "quote_broken at 3"}},
      {"A,1\n\"B\n\xFF\",2\n", {"2:A=1", "encoding_invalid at 4"}},
  }));
  CHECK(records_in("id,price\n" + rows) == expected);
}

TEST_CASE("a converted text, which arrives in short blocks, is read to its end") {
  std::string utf16("\xFF\xFEi\0d\0\n\0", 8);
  for (int line = 0; line < 40'000; ++line) {
    utf16.append("\x3D\xD8\x00\xDE\n\0", 6);  // A surrogate pair, which some block will cut in two.
  }
  CHECK(std::ranges::count_if(records_in(utf16),
                              [](const std::string& record) { return record.ends_with(":😀="); }) == 40'000);
}

TEST_CASE("a file that ends at the edge of a window and without a line feed keeps its last row") {
  const std::size_t size = GENERATE(2 * window_size - 1, 2 * window_size, 2 * window_size + 1);
  std::string bytes = "id,price\n" + repeated("A,1\n");
  bytes += std::string(size - bytes.size() - 3, ' ') + "Z,9";
  CHECK(after_many(records_in(bytes)) == Lines{"20002:Z=9"});
}

}  // namespace

}  // namespace pricefeed
