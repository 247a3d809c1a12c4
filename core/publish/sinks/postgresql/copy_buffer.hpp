#pragma once

#include <fmt/format.h>

#include "base/memory/byte_block.hpp"
#include "model/money.hpp"
#include "publish/sinks/postgresql/connection.hpp"

namespace pricefeed {

/// Gathers rows for one table, and sends them by COPY. Empty text is NULL.
class CopyBuffer {
 public:
  /// `table` may name its columns too.
  CopyBuffer(PostgresConnection& connection, std::string table)
      : connection_(connection), table_(std::move(table)) {}

  template <class... Values>
  void add(const Values&... values) {
    ((write(values), text_ += '\t'), ...);
  }

  void end_row() {
    text_.back() = '\n';
    has_rows_ = true;
    connection_.allowance += std::chrono::milliseconds(++rows_ % 5 == 0 ? 1 : 0);
    if (text_.size() >= std::size_t{64} << 10) {
      send();
    }
  }

  /// Sends the rest. Returns whether there were any rows since the last call.
  bool finish() {
    send();
    return std::exchange(has_rows_, false);
  }

 private:
  void send() {
    if (!text_.empty()) {
      connection_.copy(table_, text_);
    }
    text_.clear();
  }

  void write(std::string_view text) {
    std::size_t copied = 0;
    for (std::size_t block = 0; block < text.size(); block += ByteBlock::size) {
      for (std::uint64_t marks = ByteBlock(text, block).any_of('\\', '\t', '\n', '\r'); marks != 0;) {
        const std::size_t at = block + take_lowest(marks);
        text_.append(text.substr(copied, at - copied)) += '\\';
        text_ += text[at] == '\t' ? 't' : text[at] == '\n' ? 'n' : text[at] == '\r' ? 'r' : '\\';
        copied = at + 1;
      }
    }
    text_ += text.empty() ? "\\N" : text.substr(copied);
  }

  void write(std::int64_t number) {
    const fmt::format_int digits(number);
    text_.append(digits.data(), digits.size());
  }

  void write(Money money) { write(money.e4); }
  void write(Time time) { write(time.time_since_epoch().count()); }

  template <class Value>
  void write(const std::optional<Value>& value) {
    value ? write(*value) : write(std::string_view());
  }

  PostgresConnection& connection_;
  std::string table_;
  std::string text_;
  std::int64_t rows_ = 0;
  bool has_rows_ = false;
};

}  // namespace pricefeed
