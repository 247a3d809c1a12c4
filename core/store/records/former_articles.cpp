#include "store/records/former_articles.hpp"

#include "store/records/stream.hpp"
#include "store/sqlite/database.hpp"

namespace pricefeed {

void FormerArticles::add(SpanId ended_by, std::string_view product, FeedKey feed, std::string_view id) {
  if (!product.empty() && ended_by != 0) {
    database_.execute("INSERT OR IGNORE INTO former_articles VALUES (?, ?, ?, ?, ?)", ended_by, product, feed,
                      id, Stream(store_).next_position());
  }
}

std::string FormerArticles::remove(SpanId ended_by) {
  return database_
      .find<std::string>("DELETE FROM former_articles WHERE span = ? RETURNING product_id", ended_by)
      .value_or("");
}

void FormerArticles::hand_over(std::string_view product, std::string_view successor) {
  database_.execute("UPDATE former_articles SET product_id = ?, position = ? WHERE product_id = ?", successor,
                    Stream(store_).next_position(), product);
}

void FormerArticles::touch(FeedKey feed) {
  database_.execute("UPDATE former_articles SET position = ? WHERE feed = ?", Stream(store_).next_position(),
                    feed);
}

std::vector<std::string> FormerArticles::changed_after(FeedKey feed, Position position) {
  return database_.all<std::string>(
      "SELECT DISTINCT id FROM former_articles INDEXED BY former_articles_by_position WHERE feed = ? AND "
      "position > ?",
      feed, position);
}

std::vector<FormerArticles::Entry> FormerArticles::of(FeedKey feed, std::string_view id) {
  return database_.query("SELECT span, product_id FROM former_articles WHERE feed = ? AND id = ?", feed, id)
      .all<Entry>(&Entry::ended_by, &Entry::product);
}

}  // namespace pricefeed
