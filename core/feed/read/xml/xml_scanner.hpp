#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include <expat.h>

#include "base/os/c_library.hpp"
#include "feed/read/feed_text.hpp"

namespace pricefeed {

/// Has expat check that a stream is well-formed and within the limits, and tells where its elements are.
class XmlScanner {
 public:
  class Listener {
   public:
    /// `attributes` alternates names and values. The root has depth 1.
    virtual void on_open(std::string_view /*name*/, std::span<const char* const> /*attributes*/,
                         std::size_t /*depth*/, std::int64_t /*begin*/) {}
    virtual void on_close(std::size_t /*depth*/, std::int64_t /*end*/) {}

   protected:
    ~Listener() = default;
  };

  XmlScanner(const FeedText& text, Listener& listener);

  /// Takes the text that follows `position()`. Throws a Refusal.
  void scan(std::string_view bytes);
  void finish() { parse("", true); }

  /// Makes a scanner that only checks single elements act as if `count` others were open.
  void pretend_ancestors(std::size_t count, bool has_dtd);

  /// Throws a Refusal unless the text at that offset of the feed is a whole, well-formed element.
  void check_element(std::string_view element, std::int64_t offset);

  /// Leaves out text that is checked elsewhere. Only for when `is_at_tag_end()`.
  void skip(std::size_t size);

  std::int64_t position() const { return position_; }

  /// No element that is yet to be reported begins before this.
  std::int64_t last_tag_end() const { return last_tag_end_; }
  bool is_at_tag_end() const { return last_tag_end_ == position_; }

  /// In a document that names a DTD, expat lets unknown entities pass in attributes.
  bool has_dtd() const { return has_dtd_; }

 private:
  template <auto method, class... Arguments>
  static void call(void* self, Arguments... arguments);

  void open(const char* name, const char** attributes);
  void close(const char* name);
  void parse(std::string_view bytes, bool last);
  std::int64_t event_offset() const;

  const FeedText& text_;
  Listener& listener_;
  Handle<XML_ParserStruct, XML_ParserFree> parser_;
  CallbackGuard guard_;
  std::int64_t position_ = 0;
  std::int64_t skipped_ = 0;
  std::int64_t last_tag_end_ = 0;
  std::size_t depth_ = 0;
  bool has_dtd_ = false;
};

}  // namespace pricefeed
