#pragma once

#include <chrono>
#include <stop_token>
#include <string>
#include <vector>

#include "base/os/c_library.hpp"
#include "base/time/time.hpp"

struct pg_conn;
extern "C" void PQfinish(pg_conn*);

namespace pricefeed {

/// One libpq connection. No call waits longer than its patience, or past a stop request. Failures are
/// std::runtime_errors.
class PostgresConnection {
 public:
  using Rows = std::vector<std::vector<std::string>>;

  PostgresConnection(const std::string& url, Seconds timeout, std::stop_token stop);

  /// Runs one or more statements, and returns the rows of the last. NULL is empty text.
  Rows run(const std::string& sql);

  /// Runs one statement with the parameters $1, $2 and so on.
  Rows run(const std::string& sql, const std::vector<std::string>& parameters);

  /// Sends rows in COPY's text format. The COPY stays open for more of that table, until any other call.
  void copy(const std::string& table, std::string_view rows);

  std::string identifier(const std::string& name) const;

  /// The server process that was named at the start. A pooler makes one up.
  int announced_process() const;

  /// What each wait may take beyond the timeout.
  std::chrono::milliseconds allowance{0};

 private:
  void wait_for(short events, std::chrono::steady_clock::time_point since);
  void flush();
  Rows results();
  void end_copy();
  void check(bool succeeded) const;

  Handle<pg_conn, PQfinish> connection_;
  Seconds timeout_;
  std::stop_token stop_;
  std::string copying_;
};

}  // namespace pricefeed
