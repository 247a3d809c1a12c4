#pragma once

#include <string>
#include <vector>

#include "http/http.hpp"
#include "push/submit.hpp"

namespace pricefeed::api {

/// What the submitter has understood of a request, and what came of it.
class Receipt {
 public:
  /// Reads the mapping from the query string. What is wrong with it is in `errors`.
  explicit Receipt(const HttpRequest& request);

  /// `error` may be empty.
  HttpResponse respond(unsigned status, const std::string& error);

  EntityMapping mapping;
  std::string feed;
  Submission submission;
  std::vector<std::string> errors;

 private:
  std::string configuration() const;

  std::string id_;
  std::int64_t milliseconds_;
  std::string query_string_;
  std::vector<std::string> ignored_;
};

}  // namespace pricefeed::api
