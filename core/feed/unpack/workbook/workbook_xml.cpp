#include "feed/unpack/workbook/workbook_xml.hpp"

#include <expat.h>

#include "base/os/c_library.hpp"
#include "base/os/interrupted.hpp"
#include "base/text/text.hpp"
#include "base/text/wording.hpp"
#include "feed/unpack/archive.hpp"

namespace pricefeed {

namespace {

constexpr std::size_t longest_piece = std::size_t{16} << 20;

std::string_view without_prefix(std::string_view name) {
  return name.substr(name.find(':') + 1);
}

/// One run of expat.
struct XmlRun {
  WorkbookXml::Listener& listener;
  Handle<XML_ParserStruct, XML_ParserFree> parser{XML_ParserCreate(nullptr)};
  CallbackGuard guard{};
  std::size_t depth = 0;
  std::size_t bytes_since_tag = 0;

  template <auto method, class... Arguments>
  static void call(void* data, Arguments... arguments) {
    if (auto& run = *static_cast<XmlRun*>(data);
        !run.guard.run([&] { std::invoke(method, run, arguments...); })) {
      XML_StopParser(run.parser.get(), XML_FALSE);
    }
  }

  void open(const char* name, const char** attributes) {
    if (bytes_since_tag = 0; ++depth > 256) {
      refuse_workbook("its XML is nested too deep");
    }
    listener.open(without_prefix(name), {attributes});
  }

  void close(const char* name) {
    --depth;
    listener.close(without_prefix(name));
  }

  void text(const char* bytes, int size) const {
    if (listener.text_target != nullptr &&
        listener.text_target->append(bytes, static_cast<std::size_t>(size)).size() > longest_piece) {
      refuse_workbook("a cell is over 16 MiB");
    }
  }

  void parse(std::string_view bytes, bool is_last) {
    if ((bytes_since_tag += bytes.size()) > longest_piece) {
      refuse_workbook("a cell is over 16 MiB");
    }
    const auto status =
        XML_Parse(parser.get(), bytes.data(), static_cast<int>(bytes.size()), is_last ? 1 : 0);
    guard.rethrow();
    if (status != XML_STATUS_OK) {
      refuse_workbook(XML_ErrorString(XML_GetErrorCode(parser.get())));
    }
  }
};

}  // namespace

void refuse_workbook(std::string_view damage) {
  throw Refusal(
      Code::archive_damaged,
      fmt::format("The workbook cannot be read ({}). Open it, and save it again without a password.",
                  printable(damage)));
}

std::string_view WorkbookXml::Attributes::operator[](std::string_view name) const {
  for (const char** pair = pairs; *pair != nullptr; pair += 2) {
    if (const std::string_view written = *pair; written == name || without_prefix(written) == name) {
      return pair[1];
    }
  }
  return "";
}

void WorkbookXml::read(const std::string& path, Listener& listener) {
  Archive archive(zip_, Archive::Kind::files);
  std::optional<std::string> found;
  while ((found = archive.next_file()) && ascii_lower(*found) != ascii_lower(path)) {
  }
  if (!found) {
    refuse_workbook("it lacks " + path);
  }
  XmlRun run{listener};
  if (!run.parser) {
    throw std::bad_alloc();
  }
  constexpr auto on_entity = [](XmlRun&, auto...) { refuse_workbook("it declares entities"); };
  XML_SetUserData(run.parser.get(), &run);
  XML_SetElementHandler(run.parser.get(), XmlRun::call<&XmlRun::open>, XmlRun::call<&XmlRun::close>);
  XML_SetCharacterDataHandler(run.parser.get(), XmlRun::call<&XmlRun::text>);
  XML_SetEntityDeclHandler(run.parser.get(), XmlRun::call<on_entity>);
  archive.extract([&](std::string_view bytes) {
    throw_if_stopped(spooling_.stop);
    check_size(unpacked_ += std::ssize(bytes), spooling_);
    run.parse(bytes, false);
  });
  run.parse("", true);
}

void WorkbookXml::for_each_element(const std::string& path,
                                   const std::function<void(std::string_view, Attributes)>& visit) {
  struct Visitor final : Listener {
    void open(std::string_view name, Attributes attributes) override {
      if (++elements > 2'000'000) {
        refuse_workbook("it has too many styles or names");
      }
      (*call)(name, attributes);
    }
    const std::function<void(std::string_view, Attributes)>* call = nullptr;
    std::size_t elements = 0;
  } visitor;
  visitor.call = &visit;
  read(path, visitor);
}

}  // namespace pricefeed
