package system.console;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.ImmutableCapabilities;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.remote.RemoteWebDriver;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Ports;
import system.harness.Program;
import system.harness.Unchecked;

/** Headless Chromium in a cluster's sandbox, which can reach loopback only. Each step waits until it can be taken. */
public final class Browser implements AutoCloseable {
    private final RemoteWebDriver driver;
    private final URI console;

    public Browser(Cluster cluster) {
        console = cluster.server().url().resolve("/console/");
        int port = Ports.free();
        Program program = cluster.sandbox().start(List.of("chromedriver", "--port=" + port));
        Await.until("chromedriver to listen", () -> {
            program.requireAlive();
            return program.output().contains("started successfully");
        });
        List<String> flags = new ArrayList<>(List.of(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--window-size=1360,1000",
                "--user-data-dir=" + cluster.sandbox().root().resolve("chromium-" + port)));
        if (System.getProperty("user.name").equals("root")) {
            flags.add("--no-sandbox");
        }
        driver = new RemoteWebDriver(
                Unchecked.get(() -> URI.create("http://127.0.0.1:" + port).toURL()),
                new ImmutableCapabilities(
                        "goog:chromeOptions", Map.of("args", flags), "goog:loggingPrefs", Map.of("browser", "ALL")),
                false);
        driver.manage().timeouts().scriptTimeout(Await.PATIENCE);
    }

    public void open(String url) {
        driver.get(url);
    }

    /** Such as {@code volumes/data}. */
    public void go(String route) {
        open(console + "#/" + route);
    }

    /** The script calls {@code done} with its result. */
    public Object run(String script, Object... arguments) {
        return driver.executeAsyncScript("const done = arguments[arguments.length - 1];" + script, arguments);
    }

    /** What the elements that match a CSS selector show now. */
    List<String> texts(String selector) {
        List<?> found = (List<?>) run(
                "done([...document.querySelectorAll(arguments[0])].map(e => (e.innerText ?? e.textContent).trim()))",
                selector);
        return found.stream().map(String::valueOf).toList();
    }

    /** Waits until one element that matches shows all of the fragments. */
    public void see(String selector, String... fragments) {
        Await.until(
                selector + " to show " + List.of(fragments),
                () -> texts(selector),
                all -> all.stream().anyMatch(text -> Stream.of(fragments).allMatch(text::contains)));
    }

    void seeExactly(String selector, String... texts) {
        Await.until(selector + " to be " + List.of(texts), () -> texts(selector), List.of(texts)::equals);
    }

    /** Clicks the first button or link with the text, in the dialog if one is open. */
    void click(String text) {
        String within = texts("dialog").isEmpty() ? "" : "//dialog";
        retry(
                "click " + text,
                () -> driver.findElement(By.xpath(within
                                + "//*[self::button or self::a or self::option][not(@disabled)][normalize-space()='"
                                + text + "']"))
                        .click());
    }

    /** Clicks a button, and waits for the dialog that it opens. */
    void ask(String button) {
        click(button);
        see("dialog[open]");
    }

    /** Clicks the dialog's main button, and waits until the server has accepted the change. */
    void confirm() {
        type("dialog [type=submit]", Keys.ENTER);
        seeExactly("dialog");
    }

    /** Then waits for a notice too. Good news goes away by itself, so the page keeps each text that it has shown. */
    void confirmUntil(String notice) {
        run("""
            const shown = (window.shownNotices = new Set());
            new MutationObserver(() => document.querySelectorAll('.notice').forEach(each => shown.add(each.innerText)))
              .observe(document.body, { subtree: true, childList: true, characterData: true });
            done();
            """);
        confirm();
        Await.until(
                "the notice " + notice,
                () -> String.valueOf(run("done([...window.shownNotices])")),
                shown -> shown.contains(notice));
    }

    void fill(String field, String text) {
        type("[name=" + field + "]", Keys.chord(Keys.CONTROL, "a"), text);
    }

    void type(String selector, CharSequence... keys) {
        retry(
                "type in " + selector,
                () -> driver.findElement(By.cssSelector(selector)).sendKeys(keys));
    }

    /** Types wherever the focus is. */
    void press(CharSequence... keys) {
        driver.switchTo().activeElement().sendKeys(keys);
    }

    /** No script has failed or broken the page's policy since the last call. Refused and unanswered requests are the page's to handle. */
    void assertNoErrors() {
        assertThat(driver.manage().logs().get("browser").getAll().stream()
                        .filter(entry -> entry.getLevel().equals(Level.SEVERE))
                        .map(LogEntry::getMessage))
                .allMatch(message -> message.matches("\\S+/(v1|q)/.*") && message.contains("Failed to load resource"));
    }

    /** Leaves a picture of the page in {@code target/screenshots}, for people to look at. */
    void photograph(String name) {
        Path directory = Path.of(System.getProperty("holdfast.root"), "src/test/target/screenshots");
        Unchecked.run(() -> Files.write(
                Files.createDirectories(directory).resolve(name + ".png"), driver.getScreenshotAs(OutputType.BYTES)));
    }

    private void retry(String what, Runnable step) {
        Await.until(
                "a chance to " + what,
                () -> {
                    try {
                        step.run();
                        return "";
                    } catch (WebDriverException notYet) {
                        return notYet.getRawMessage() + " The page shows " + texts("body");
                    }
                },
                String::isEmpty);
    }

    @Override
    public void close() {
        driver.quit();
    }
}
