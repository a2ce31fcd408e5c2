package dev.holdfast.cli.console;

import dev.holdfast.api.client.ConsoleLink;
import dev.holdfast.api.client.HoldfastClient;
import dev.holdfast.cli.client.ClientOptions;
import dev.holdfast.cli.client.Connection;
import dev.holdfast.cli.program.Context;
import java.io.IOException;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code holdfast console}. */
@Command(
        name = "console",
        description = "Open the web console, signed in as you. The link works once, for two minutes.",
        footer = {"%nExamples:", "  holdfast console", "  holdfast console --no-open"})
public final class ConsoleCommand implements Runnable {
    @Option(
            names = "--no-open",
            description = "Only print the link. Otherwise BROWSER opens it, or else xdg-open on a desktop.")
    boolean noOpen;

    @Mixin
    ClientOptions options = new ClientOptions();

    private final Context context;

    public ConsoleCommand(Context context) {
        this.context = context;
    }

    @Override
    public void run() {
        Connection connection = options.connect(context);
        ConsoleLink link = connection.call(HoldfastClient::createConsoleLink);
        options.show(context, link, link.url());
        context.terminal().note("This link signs in one browser, within two minutes.");
        if (!noOpen) {
            // The browser gets a link of its own, so that the printed one still works if the wrong browser opens.
            opener().ifPresent(program -> open(program, connection.call(HoldfastClient::createConsoleLink)));
        }
    }

    private Optional<String> opener() {
        return context.variable("BROWSER")
                .or(() -> context.variable("DISPLAY")
                        .or(() -> context.variable("WAYLAND_DISPLAY"))
                        .map(desktop -> "xdg-open"));
    }

    private void open(String program, ConsoleLink link) {
        ProcessBuilder browser = new ProcessBuilder(program, link.url())
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.DISCARD);
        browser.environment().remove("HOLDFAST_TOKEN");
        try {
            browser.start().getOutputStream().close();
        } catch (IOException e) {
            context.terminal().note("Could not run " + program + ". Open the link yourself.");
        }
    }
}
