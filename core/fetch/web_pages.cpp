#include <set>

#include <re2/re2.h>

#include "base/text/wording.hpp"
#include "feed/read/feed_text.hpp"
#include "feed/unpack/bundle.hpp"
#include "feed/unpack/unpack.hpp"
#include "fetch/page_tally.hpp"
#include "fetch/remote_server.hpp"
#include "fetch/source_kinds.hpp"

namespace pricefeed {

namespace {

constexpr std::int64_t most_pages = 10'000;

[[noreturn]] void refuse_pages(std::string what, std::string hint = "") {
  Refusal refusal(Code::pages_incomplete, std::move(what));
  refusal.reason.hint = std::move(hint);
  throw Refusal(refusal);
}

/// Whether a file may link to a next page. Nearly all feeds are spared a pass by this.
bool mentions_next(const File& file) {
  constexpr std::int64_t reach = 16 << 10;
  static const RE2 start(R"(^(\xEF\xBB\xBF)?\s*[{<])", RE2::Latin1);
  static const RE2 next(R"((?i)["'.@_]next)", RE2::Latin1);
  try {
    const FeedText text(file, "UTF-8", "");
    const std::string head = text.head(reach);
    return RE2::PartialMatch(head, start) && RE2::PartialMatch(head + text.tail(reach), next);
  } catch (const Refusal&) {  // Only unpacking it will tell.
    return true;
  }
}

bool speaks_of_pages(const Response& response) {
  return !response.next_page.empty() || response.total_records || response.total_pages > 1;
}

class PageReader {
 public:
  PageReader(const ShopSettings& shop, const SpoolOptions& spooling)
      : shop_(shop), spooling_(spooling), server_(shop.fetch, spooling), tally_(shop) {}

  /// Fetches the address, and all the pages that it links to.
  Download follow_links(const Validators& validators) {
    RemoteServer::Answer answer = server_.get(server_.url(), RequestKind::file, validators);
    if (!answer.file) {
      return {std::nullopt, validators};
    }
    Response& response = answer.response;
    response.validators.sent = answer.file->checksum + response.charset;
    if (response.validators.sent == validators.sent && !speaks_of_pages(response)) {
      return {std::nullopt, response.validators, response.charset};
    }
    answer.file = unpack(std::move(*answer.file), spooling_, shop_.read.member);
    Page page{std::move(answer)};
    if (!has_more(page)) {
      return {std::move(page.answer.file), page.answer.response.validators, page.answer.response.charset};
    }
    return bundle_of([&](BundleWriter& writer) {
      const Url first = page.answer.url;
      std::set<std::string> asked{first.without_login};
      for (std::int64_t number = 1; add(page, number, writer), !page.next().empty(); ++number) {
        const auto next = page.answer.url.resolve(page.next());
        if (!next || !(first.shares_login_with(*next) || server_.url().shares_login_with(*next))) {
          refuse_pages(fmt::format(
              "Page {} links to a next page on another server ({}), which is not followed. Keep all pages on "
              "{}://{}.",
              number, next ? next->scheme + "://" + next->host + ":" + next->port : "an invalid address",
              first.scheme, first.host));
        }
        if (!asked.insert(next->without_login).second) {
          refuse_pages(fmt::format(
              "The pages go round in a loop: page {} links to one that was read already.", number));
        }
        page = fetch(*next, number + 1);
        if (page.content.is_blank && !tally_.is_known_to_be_whole()) {
          refuse_pages(
              fmt::format("Page {} is an empty file, though page {} links to it.", number + 1, number));
        }
      }
    });
  }

  /// Counts the parameter up until a page is empty.
  Download count_pages() {
    const RE2 parameter("([?&]" + RE2::QuoteMeta(percent_encoded(shop_.fetch.page_parameter)) + "|[?&]" +
                        RE2::QuoteMeta(shop_.fetch.page_parameter) + R"()=(\d{0,9})[^&#]*)");
    const std::string url = server_.url().without_login.substr(0, server_.url().without_login.find('#'));
    std::string written;
    RE2::PartialMatch(url, parameter, nullptr, &written);
    const std::int64_t first = parse_integer(written).value_or(1);
    const auto url_of = [&](std::int64_t number) {
      std::string numbered = url;
      if (!RE2::Replace(&numbered, parameter, fmt::format("\\1={}", number))) {
        numbered += fmt::format("{}{}={}", url.find('?') == std::string::npos ? '?' : '&',
                                percent_encoded(shop_.fetch.page_parameter), number);
      }
      return Url::parse(numbered).value();
    };
    return bundle_of([&](BundleWriter& writer) {
      for (std::int64_t number = first;; ++number) {
        const auto page = fetch_unless_past_the_end(url_of(number), number);
        if (!page || (page->content.records.empty() && number > first)) {
          if (page && !tally_.is_known_to_be_whole()) {
            check_is_past_the_end(*page, number, url_of(number + 1));
          }
          break;
        }
        if (add(*page, number, writer); page->content.records.empty()) {
          break;
        }
      }
      // Where pages are numbered from 0, starting at 1 would lose the first without a word.
      if (written.empty() && !tally_.is_known_to_be_whole() && has_unread_records(peek_at(url_of(0)), 2)) {
        refuse_pages("Page 0 has other records than the pages from 1 on.",
                     fmt::format("Put the first page's number into the url, as in {0}=0 or {0}=1.",
                                 printable(shop_.fetch.page_parameter)));
      }
    });
  }

 private:
  struct Page {
    RemoteServer::Answer answer;
    PageContent content{};

    const std::string& next() const {
      return !answer.response.next_page.empty() ? answer.response.next_page : content.envelope.next_page;
    }
  };

  Page unpack_and_read(RemoteServer::Answer answer) {
    answer.file = unpack(std::move(*answer.file), spooling_.unpacking_all(), shop_.read.member);
    Page page{std::move(answer)};
    read(page);
    return page;
  }

  /// Runs `work`. Its Refusal names the page, and quotes no secret.
  template <class Work>
  auto on_page(std::int64_t number, const Work& work) const {
    try {
      return work();
    } catch (const Refusal& refusal) {
      Refusal named = refusal.in_part(fmt::format("page {}", number));
      hide_secrets(named.reason.what, shop_.fetch);
      hide_secrets(named.reason.place.excerpt, shop_.fetch);
      throw Refusal(named);
    }
  }

  void read(Page& page) {
    const File& file = page.answer.file->file;
    if (is_bundle(file)) {
      refuse_pages("A feed with pages cannot be a workbook or an archive of several files.");
    }
    page.content = tally_.read(file, page.answer.response.charset);
  }

  /// Reads the first page if anything suggests that it is not the only one.
  bool has_more(Page& page) {
    const Response& response = page.answer.response;
    if (!speaks_of_pages(response) && !mentions_next(page.answer.file->file)) {
      return false;
    }
    page.answer.file = unpack(std::move(*page.answer.file), spooling_.unpacking_all());
    try {
      on_page(1, [&] { read(page); });
    } catch (const Refusal&) {
      if (!response.next_page.empty()) {
        throw;
      }
      return false;  // The import says what is wrong with it.
    }
    if (page.next().empty() &&
        (response.total_records > std::ssize(page.content.records) || response.total_pages > 1)) {
      refuse_pages(
          fmt::format(
              "The server's headers say that the feed has more than these {}, but it links to no next page.",
              counted(std::ssize(page.content.records), "record")),
          "Set page_parameter under [download] to the name that numbers the pages, such as \"page\".");
    }
    return !page.next().empty();
  }

  Page fetch(const Url& url, std::int64_t number) {
    return on_page(number, [&] { return unpack_and_read(server_.get(url, RequestKind::page)); });
  }

  /// Past the last page, some servers answer with an error or with the last page again. Only a stated total
  /// tells that from a fault.
  std::optional<Page> fetch_unless_past_the_end(const Url& url, std::int64_t number) {
    try {
      Page page = fetch(url, number);
      return tally_.knows_all_of(page.content) && tally_.is_known_to_be_whole()
                 ? std::nullopt
                 : std::optional(std::move(page));
    } catch (const Refusal& refusal) {
      if ((refusal.reason.code != Code::http_status && refusal.reason.code != Code::pages_incomplete) ||
          !tally_.is_known_to_be_whole()) {
        throw;
      }
      return std::nullopt;
    }
  }

  /// Nothing if the page cannot be had at the first try.
  std::optional<PageContent> peek_at(const Url& url) {
    try {
      return unpack_and_read(server_.try_once(url, RequestKind::page)).content;
    } catch (const Refusal&) {
      return std::nullopt;
    }
  }

  bool has_unread_records(const std::optional<PageContent>& page, std::size_t least) const {
    return page && page->records.size() >= least && !tally_.knows_any_of(*page);
  }

  /// A server that is in trouble may send a page without records. Past the true end, the next page is the
  /// same.
  void check_is_past_the_end(const Page& page, std::int64_t number, const Url& next_url) {
    const auto next = peek_at(next_url);
    if (has_unread_records(next, 1)) {
      refuse_pages(fmt::format("Page {} is empty, but more records follow it.", number));
    }
    if (next && page.content.is_blank && !next->is_blank) {
      refuse_pages(
          fmt::format("Page {} is an empty file, unlike the pages past the end of the list.", number));
    }
  }

  void add(const Page& page, std::int64_t number, BundleWriter& writer) {
    if (tally_.knows_all_of(page.content)) {
      refuse_pages(
          fmt::format("The pages go round in a loop: page {} has only records that earlier pages had.",
                      number),
          shop_.fetch.page_parameter.empty() ? ""
                                             : "Check that the server knows the name in page_parameter.");
    }
    if (++pages_ > most_pages) {
      refuse_pages(
          fmt::format("The feed has over {} pages. Send more records on each.", grouped(most_pages)));
    }
    tally_.add(page.content, page.answer.response);
    if (!page.content.records.empty() || writer.bundle.parts.empty()) {
      writer.add(fmt::format("page {}", number), page.answer.file->file, page.answer.response.charset);
    }
  }

  /// It has no validators, since one page's say nothing about the others.
  Download bundle_of(const std::function<void(BundleWriter&)>& add_pages) {
    return {BundleWriter::write(spooling_, [&](BundleWriter& writer) {
      writer.bundle.is_paged = true;
      add_pages(writer);
      if (const std::string disagreement = tally_.disagreement(); !disagreement.empty()) {
        refuse_pages(
            disagreement + " A page may be missing, or the offers may have changed while they were read.",
            "If that number means something else, put its name in ignore under [feed].");
      }
    })};
  }

  const ShopSettings& shop_;
  const SpoolOptions& spooling_;
  RemoteServer server_;
  PageTally tally_;
  std::int64_t pages_ = 0;
};

}  // namespace

Download fetch_web_pages(const ShopSettings& shop, const Validators& validators,
                         const SpoolOptions& spooling) {
  PageReader reader(shop, spooling);
  return shop.fetch.page_parameter.empty() ? reader.follow_links(validators) : reader.count_pages();
}

}  // namespace pricefeed
