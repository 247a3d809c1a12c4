#include "publish/sinks/postgresql/connection.hpp"

#include <array>
#include <future>
#include <thread>

#include <libpq-fe.h>
#include <poll.h>

#include "base/os/interrupted.hpp"
#include "base/text/text.hpp"
#include "base/text/wording.hpp"

namespace pricefeed {

using std::chrono::steady_clock;

[[noreturn]] static void fail_in_postgres(std::string_view message) {
  message = trim(message);
  throw std::runtime_error("PostgreSQL: " + printable(message.substr(0, message.find('\n')), 300));
}

PostgresConnection::PostgresConnection(const std::string& url, Seconds timeout, std::stop_token stop)
    : timeout_(timeout), stop_(std::move(stop)) {
  // Only libpq's blocking call goes on to the next host when one is silent. A stop leaves it to end by
  // itself.
  std::packaged_task connect([url, seconds = std::to_string(timeout.count())] {
    const std::array<const char*, 5> keys{"fallback_application_name", "connect_timeout", "dbname",
                                          "client_encoding", nullptr};
    const std::array<const char*, 5> values{"pricefeed", seconds.c_str(), url.c_str(), "UTF8", nullptr};
    return Handle<pg_conn, PQfinish>(PQconnectdbParams(keys.data(), values.data(), 1));
  });
  auto connected = connect.get_future();
  std::thread(std::move(connect)).detach();
  while (connected.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready) {
    throw_if_stopped(stop_);
  }
  connection_ = connected.get();
  check(PQstatus(connection_.get()) == CONNECTION_OK);
  PQsetNoticeProcessor(
      connection_.get(), [](void*, const char*) {}, nullptr);
  check(PQsetnonblocking(connection_.get(), 1) == 0);
}

int PostgresConnection::announced_process() const {
  return PQbackendPID(connection_.get());
}

void PostgresConnection::check(bool succeeded) const {
  if (!succeeded) {
    fail_in_postgres(PQerrorMessage(connection_.get()));
  }
}

void PostgresConnection::wait_for(short events, steady_clock::time_point since) {
  pollfd socket{PQsocket(connection_.get()), events, 0};
  do {
    throw_if_stopped(stop_);
    if (steady_clock::now() - since > timeout_ + allowance) {
      fail_in_postgres("it does not answer in time");
    }
  } while (socket.fd >= 0 && ::poll(&socket, 1, 100) <= 0);
}

void PostgresConnection::flush() {
  throw_if_stopped(stop_);
  for (int state = 0; (state = PQflush(connection_.get())) != 0;) {
    check(state == 1);
    wait_for(POLLIN | POLLOUT, steady_clock::now());
    check(PQconsumeInput(connection_.get()) == 1);
  }
}

/// Reads up to the end of the statements, or up to the start of a COPY.
PostgresConnection::Rows PostgresConnection::results() {
  flush();
  Rows rows;
  for (const auto start = steady_clock::now();;) {
    while (PQisBusy(connection_.get()) == 1) {
      wait_for(POLLIN, start);
      check(PQconsumeInput(connection_.get()) == 1);
    }
    const Handle<PGresult, PQclear> result(PQgetResult(connection_.get()));
    if (!result || PQresultStatus(result.get()) == PGRES_COPY_IN) {
      return rows;
    }
    if (PQresultStatus(result.get()) == PGRES_FATAL_ERROR) {
      fail_in_postgres(PQresultErrorMessage(result.get()));
    }
    rows.assign(static_cast<std::size_t>(PQntuples(result.get())), {});
    for (int number = 0; auto& row : rows) {
      for (int column = 0; column < PQnfields(result.get()); ++column) {
        row.emplace_back(PQgetvalue(result.get(), number, column));
      }
      ++number;
    }
  }
}

PostgresConnection::Rows PostgresConnection::run(const std::string& sql) {
  end_copy();
  check(PQsendQuery(connection_.get(), sql.c_str()) == 1);
  return results();
}

PostgresConnection::Rows PostgresConnection::run(const std::string& sql,
                                                 const std::vector<std::string>& parameters) {
  end_copy();
  std::vector<const char*> values;
  values.reserve(parameters.size());
  for (const std::string& parameter : parameters) {
    values.push_back(parameter.c_str());
  }
  check(PQsendQueryParams(connection_.get(), sql.c_str(), static_cast<int>(values.size()), nullptr,
                          values.data(), nullptr, nullptr, 0) == 1);
  return results();
}

void PostgresConnection::copy(const std::string& table, std::string_view rows) {
  if (table != copying_) {
    run("COPY " + table + " FROM STDIN");
    copying_ = table;
  }
  check(PQputCopyData(connection_.get(), rows.data(), static_cast<int>(rows.size())) == 1);
  flush();
}

void PostgresConnection::end_copy() {
  if (!std::exchange(copying_, "").empty()) {
    check(PQputCopyEnd(connection_.get(), nullptr) == 1);
    results();
  }
}

std::string PostgresConnection::identifier(const std::string& name) const {
  const Handle<char, PQfreemem> quoted(PQescapeIdentifier(connection_.get(), name.data(), name.size()));
  check(quoted != nullptr);
  return quoted.get();
}

}  // namespace pricefeed
