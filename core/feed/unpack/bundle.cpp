#include "feed/unpack/bundle.hpp"

#include "base/json/json.hpp"
#include "base/json/json_writer.hpp"
#include "base/text/text.hpp"
#include "base/text/wording.hpp"
#include "feed/unpack/gunzip.hpp"

namespace pricefeed {

namespace {

// A bundle is this mark, the parts, their list as JSON, and the size of that list.
constexpr std::string_view bundle_mark = "\x7Fpricefeed bundle\n";
constexpr std::int64_t size_digits = 10;
constexpr std::size_t most_parts = 50'000;

[[noreturn]] void refuse_bundle() {
  throw Refusal(Code::archive_damaged, "The list of the feed's parts is damaged.");
}

std::string bytes_at(const File& file, std::int64_t offset, std::int64_t size) {
  if (offset < 0 || size < 0 || size > (std::int64_t{32} << 20)) {
    refuse_bundle();
  }
  std::string bytes(static_cast<std::size_t>(size), '\0');
  bytes.resize(file.read_at(offset, bytes));
  return bytes;
}

std::string text_at(const Json& object, std::string_view key) {
  const Json* value = object.find(key);
  return value != nullptr ? printable(value->text, 400) : "";
}

std::string part_json(const Part& part) {
  return JsonObject()
      .text("name", part.name)
      .text("charset", part.charset)
      .text("sheet", part.sheet)
      .flag("hidden", part.is_hidden)
      .number("size", part.size)
      .str();
}

}  // namespace

bool is_bundle(const File& file) {
  return file.head(bundle_mark.size()) == bundle_mark;
}

std::int64_t content_size(const File& file) {
  return Gunzip::stated_size(file).value_or(file.status().st_size);
}

// A shop could send a file with the mark, so nothing in it is trusted.
Bundle Bundle::of(const File& file, const std::string& charset) {
  std::int64_t end = file.status().st_size;
  if (!is_bundle(file)) {
    const auto unpacked = Gunzip::stated_size(file);
    return {{{.charset = charset, .size = unpacked.value_or(end), .is_gzip = unpacked.has_value()}}};
  }
  const std::int64_t list_size = parse_integer(bytes_at(file, end - size_digits, size_digits)).value_or(0);
  end -= size_digits + list_size;
  Json list;
  try {
    list = Json::parse(bytes_at(file, end, list_size));
  } catch (const std::invalid_argument&) {
    refuse_bundle();
  }
  const Json* parts = list.find("parts");
  if (parts == nullptr || parts->items.empty() || parts->items.size() > most_parts) {
    refuse_bundle();
  }
  Bundle bundle{.is_paged = text_at(list, "paged") == "true", .date = text_at(list, "date")};
  std::int64_t begin = std::ssize(bundle_mark);
  for (const Json& part : parts->items) {
    const std::int64_t size = parse_integer(text_at(part, "size")).value_or(-1);
    if (size < 0 || size > end - begin) {
      refuse_bundle();
    }
    bundle.parts.push_back({text_at(part, "name"), text_at(part, "charset"), text_at(part, "sheet"),
                            text_at(part, "hidden") == "true", std::exchange(begin, begin + size), size});
  }
  return bundle;
}

FeedFile BundleWriter::write(const SpoolOptions& spooling,
                             const std::function<void(BundleWriter&)>& produce) {
  SpoolOptions uncounted = spooling;
  uncounted.progress = nullptr;
  return spool(uncounted, [&](const ByteSink& sink) {
    sink(bundle_mark);
    BundleWriter writer(sink);
    produce(writer);
    const Bundle& written = writer.bundle;
    const std::string list = JsonObject()
                                 .flag("paged", written.is_paged)
                                 .text("date", written.date)
                                 .list("parts", written.parts, part_json)
                                 .str();
    sink(fmt::format("{}{}{:0{}}", writer.pending_, list, list.size(), size_digits));
  });
}

void BundleWriter::start(const Part& part) {
  if (bundle.parts.size() == most_parts) {
    throw Refusal(Code::feed_too_large,
                  fmt::format("The feed has over {} files and sheets.", grouped(most_parts)));
  }
  bundle.parts.push_back(
      {printable(part.name, 200), printable(part.charset), printable(part.sheet), part.is_hidden});
}

void BundleWriter::append(std::string_view bytes) {
  bundle.parts.back().size += std::ssize(bytes);
  if (pending_.append(bytes).size() >= std::size_t{128} << 10) {
    sink_(pending_);
    pending_.clear();
  }
}

void BundleWriter::add(const std::string& name, const File& file, const std::string& charset) {
  constexpr std::int64_t block_size = std::int64_t{256} << 10;
  for (Part& part : Bundle::of(file, charset).parts) {
    part.name = part.name.empty() ? name : name + ", " + part.name;
    start(part);
    for (std::int64_t done = 0; done < part.size; done += block_size) {
      append(bytes_at(file, part.begin + done, std::min(block_size, part.size - done)));
    }
  }
}

}  // namespace pricefeed
