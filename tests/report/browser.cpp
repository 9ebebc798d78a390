#include "browser.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <filesystem>

#include "base/error.hpp"

namespace kerf::test {
namespace {

// Its sandbox cannot start as root or in most containers. It can resolve no host.
Command browser_command(const std::string& program, const Path& profile, int link) {
  Environment environment = current_environment();
  environment["HOME"] = environment["XDG_CONFIG_HOME"] = environment["XDG_CACHE_HOME"] = profile;
  return {{program, "--headless", "--remote-debugging-pipe", "--no-sandbox", "--no-zygote",
           "--disable-gpu", "--disable-dev-shm-usage", "--disable-background-networking",
           "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=" + profile.string()},
          environment,
          {{3, link}, {4, link}}};
}

}  // namespace

std::optional<std::string> find_browser() {
  if (auto named = variable(current_environment(), "KERF_TEST_BROWSER")) return named;
  for (const char* program : {"/usr/bin/chromium", "/usr/bin/google-chrome"}) {
    if (std::filesystem::exists(program)) return program;
  }
  return std::nullopt;
}

Browser::Browser(const std::string& program, const Path& profile)
    : link_(make_socket_pair()), process_(browser_command(program, profile, link_.theirs.get())) {
  link_.theirs.close();
  const Json tab = call("Target.createTarget", {{"url", "about:blank"}})["targetId"];
  session_ = call("Target.attachToTarget", {{"targetId", tab}, {"flatten", true}})["sessionId"];
  for (const char* domain : {"Page", "Runtime", "Log", "Network"})
    call(std::string(domain) + ".enable");
}

void Browser::open(const std::string& address) {
  for (const std::string& url : {std::string("about:blank"), address}) {
    loaded_ = false;
    call("Page.navigate", {{"url", url}});
    while (!loaded_) receive();
  }
}

Json Browser::evaluate(const std::string& expression) {
  const std::string later =
      "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))).then(() "
      "=> " +
      expression + ")";
  const Json reply = call("Runtime.evaluate",
                          {{"expression", later}, {"awaitPromise", true}, {"returnByValue", true}});
  if (reply.contains("exceptionDetails")) throw Error("{} threw {}", expression, reply.dump());
  return reply["result"].value("value", Json());
}

Json Browser::call(const std::string& method, const Json& params) {
  Json order{{"id", ++calls_}, {"method", method}, {"params", params}};
  if (!session_.empty()) order["sessionId"] = session_;
  const std::string text = order.dump() + '\0';
  if (send(link_.ours.get(), text.data(), text.size(), MSG_NOSIGNAL) != std::ssize(text))
    throw Error("the browser takes no orders: {}", system_error_text());
  Json reply;
  while (!reply.contains("id")) reply = receive();
  if (reply.contains("error")) throw Error("{}: {}", method, reply.dump());
  return reply["result"];
}

Json Browser::receive() {
  while (received_.find('\0') == std::string::npos) {
    std::array<char, 65536> block{};
    pollfd wanted{link_.ours.get(), POLLIN, 0};
    const ssize_t count =
        poll(&wanted, 1, 120'000) == 1 ? recv(wanted.fd, block.data(), block.size(), 0) : 0;
    if (count <= 0) throw Error("the browser has ended, or does not answer");
    received_.append(block.data(), count);
  }
  const std::size_t end = received_.find('\0');
  Json message = Json::parse(received_.substr(0, end));
  received_.erase(0, end + 1);
  const std::string event = message.value("method", "");
  loaded_ = loaded_ || event == "Page.loadEventFired";
  const bool is_request = event == "Network.requestWillBeSent" &&
                          message["params"]["type"] != "Document" &&
                          message["params"]["request"]["url"] != "data:,";
  if (is_request || event == "Runtime.exceptionThrown" ||
      (event == "Log.entryAdded" && message["params"]["entry"]["level"] == "error")) {
    complaints_.push_back(message.dump());
  }
  return message;
}

}  // namespace kerf::test
