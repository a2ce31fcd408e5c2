package dev.holdfast.server.runtime.kafka;

import dev.holdfast.host.file.TextFiles;
import dev.holdfast.server.settings.StartupException;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jboss.logging.Logger;

/**
 * The file behind {@code --kafka-config}: Java properties, as Kafka's own tools take them. How to connect is passed
 * on. How to deliver is not, since order and durability depend on it. No message quotes what could be a secret.
 */
public final class ClientFile {
    public static final String BOOTSTRAP = "bootstrap.servers";

    private static final Logger LOG = Logger.getLogger(ClientFile.class);
    private static final int LIMIT_BYTES = 1 << 20;
    private static final String PROTOCOL = "security.protocol";
    private static final Pattern PASSED = Pattern.compile(
            "(ssl|sasl|security)\\..*|bootstrap\\.servers|client\\.(id|dns\\.lookup)|compression\\.type");
    private static final Pattern PROVIDER = Pattern.compile("config\\.providers(\\..*)?");
    private static final Pattern HARMLESS_KEY = Pattern.compile("[a-z]{1,20}(\\.[a-z]{1,20}){1,6}");

    private ClientFile() {}

    /** Also loads the key stores and the login module, so that a mistake stops the start instead of the feed. */
    public static Map<String, String> read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            Map<String, String> settings = parse(in.readNBytes(LIMIT_BYTES + 1));
            tryOut(settings);
            return settings;
        } catch (IOException e) {
            throw new StartupException(
                    "Cannot read --kafka-config " + file + " (" + e.getClass().getSimpleName() + ").", e);
        }
    }

    static Map<String, String> parse(byte[] bytes) {
        Properties given = load(bytes);
        Map<String, String> passed = new TreeMap<>();
        for (String typed : new TreeSet<>(given.stringPropertyNames())) {
            boolean provider = PROVIDER.matcher(typed).matches();
            String key = provider ? typed : typed.toLowerCase(Locale.ROOT);
            if (!provider
                    && !ProducerConfig.configNames().contains(key)
                    && !ConsumerConfig.configNames().contains(key)) {
                throw unknown(key);
            } else if (provider || PASSED.matcher(key).matches()) {
                passed.put(key, given.getProperty(typed).strip());
            } else {
                LOG.infof("--kafka-config: %s is left out, as only the settings of the connection are used.", key);
            }
        }
        requireProtocol(passed, "sasl.", "SASL");
        requireProtocol(passed, "ssl.", "SSL");
        return passed;
    }

    private static Properties load(byte[] bytes) {
        if (bytes.length > LIMIT_BYTES) {
            throw mistake("the file is larger than 1 MiB.");
        }
        Properties given = new Properties();
        try {
            String text = TextFiles.decode(bytes);
            if (text.contains(TextFiles.UNDECODABLE)) {
                throw mistake("the file is not UTF-8 text. Save it as that.");
            }
            given.load(new StringReader(text));
        } catch (IOException | IllegalArgumentException e) {
            throw mistake("a backslash starts an escape that is not valid. Write a literal one twice.");
        }
        return given;
    }

    /** Kafka's default is PLAINTEXT, under which it ignores these settings without a word. */
    private static void requireProtocol(Map<String, String> settings, String prefix, String part) {
        if (!settings.containsKey(PROTOCOL) && settings.keySet().stream().anyMatch(key -> key.startsWith(prefix))) {
            throw mistake("there are " + prefix + "* settings, but no " + PROTOCOL + ". Set it to one with " + part
                    + ", such as SASL_SSL.");
        }
    }

    /** A consumer makes no connection until it is used. */
    private static void tryOut(Map<String, String> settings) {
        Map<String, Object> all = new HashMap<>(settings);
        all.put(BOOTSTRAP, "127.0.0.1:1");
        all.put("enable.metrics.push", false);
        try {
            new ProducerConfig(KafkaClients.withSerializers(all)).values();
            new KafkaConsumer<>(all, new ByteArrayDeserializer(), new ByteArrayDeserializer()).close();
        } catch (RuntimeException e) {
            throw mistake(explain(e));
        }
    }

    /** The JAAS parser quotes the words that it stumbles over, so what it says is not repeated. */
    private static String explain(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            String message =
                    String.valueOf(cause.getMessage()).lines().findFirst().orElse("");
            if (cause instanceof ConfigException || message.startsWith("Failed to load")) {
                return message + (cause instanceof ConfigException ? "." : ". Check its path, type and password.");
            }
        }
        return "Kafka's client cannot start with these settings. Check the keys and certificates, and that sasl.jaas.config reads: MODULE required username=\"NAME\" password=\"SECRET\";";
    }

    private static StartupException unknown(String key) {
        return mistake(
                HARMLESS_KEY.matcher(key).matches()
                        ? "Kafka's Java client has no setting " + key + ". Check its spelling; kcat's names differ."
                        : "a line is not KEY=VALUE with a setting of Kafka's Java client. A value that goes on over several lines needs a backslash at the end of each but the last.");
    }

    private static StartupException mistake(String what) {
        return new StartupException("--kafka-config: " + what);
    }
}
