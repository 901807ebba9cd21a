package dev.halfkey.server.internal.approval;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Posts announcements to a URL, each once, from a thread of its own. The URL may hold a secret, so neither it nor the
 * text of an exception, which could quote it, reaches a log or a message.
 */
public final class Webhook implements Consumer<Announcement>, AutoCloseable {
    /** How long one post may take, from connecting to the end of the answer. */
    public static final Duration TIMEOUT = Duration.ofSeconds(10);

    static final int MAX_QUEUED = 1000;

    private static final Logger LOG = LoggerFactory.getLogger(Webhook.class);
    private static final int MAX_PORT = 65_535;
    private static final long CLOSE_SECONDS = 2;

    private final URI url;
    private final Duration timeout;
    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .followRedirects(HttpClient.Redirect.NEVER)
            .connectTimeout(TIMEOUT)
            .build();
    private final ExecutorService sender = new ThreadPoolExecutor(
            1,
            1,
            0,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(MAX_QUEUED),
            new DefaultThreadFactory("halfkey-webhook", true));

    /** Takes a URL from {@link #parse}. */
    public Webhook(URI url, Duration timeout) {
        this.url = url;
        this.timeout = timeout;
    }

    /** Reads a URL, or says what is wrong with it without quoting it. */
    public static URI parse(String text) {
        URI url;
        try {
            url = new URI(text.strip());
        } catch (URISyntaxException e) {
            throw bad("is malformed at character " + (e.getIndex() + 1) + ". Copy it again.");
        }
        boolean web = "https".equalsIgnoreCase(url.getScheme()) || "http".equalsIgnoreCase(url.getScheme());
        if (!web || url.getHost() == null || url.getPort() > MAX_PORT) {
            throw bad("must start with https:// or http://, and then a valid host and port.");
        }
        if (url.getRawUserInfo() != null) {
            throw bad("has a user and password, which would not be sent. Put the secret in its path or query.");
        }
        return url;
    }

    /** Queues an announcement, or drops it if too many are waiting. */
    @Override
    public void accept(Announcement announcement) {
        try {
            sender.execute(() -> post(announcement));
        } catch (RejectedExecutionException full) {
            missed(announcement, "too many announcements are waiting");
        }
    }

    /** Gives the waiting announcements a moment to leave. */
    @Override
    public void close() {
        sender.shutdown();
        try {
            sender.awaitTermination(CLOSE_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        int dropped = sender.shutdownNow().size();
        if (dropped > 0) {
            LOG.warn("Stopping with {} requests not announced to the webhook", dropped);
        }
    }

    private void post(Announcement announcement) {
        HttpRequest request = HttpRequest.newBuilder(url)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(announcement.json()))
                .build();
        // A request's own timeout ends with the headers, and an endless body would hold this thread.
        CompletableFuture<HttpResponse<Void>> answer = http.sendAsync(request, HttpResponse.BodyHandlers.discarding());
        try {
            int status = answer.get(timeout.toMillis(), TimeUnit.MILLISECONDS).statusCode();
            if (status / 100 != 2) {
                missed(announcement, "it answered with status " + status);
            }
        } catch (ExecutionException e) {
            Throwable cause = e.getCause() == null ? e : e.getCause();
            missed(announcement, cause.getClass().getSimpleName());
        } catch (TimeoutException e) {
            missed(announcement, "it did not answer in time");
        } catch (InterruptedException e) {
            missed(announcement, "the server is stopping");
            Thread.currentThread().interrupt();
        } finally {
            answer.cancel(true);
        }
    }

    private static void missed(Announcement announcement, String cause) {
        LOG.warn("The webhook may have missed request {}: {}. Approvers can still list it.", announcement.id(), cause);
    }

    private static SigningException bad(String fault) {
        return new SigningException(ErrorCode.BAD_INPUT, "The webhook's URL " + fault);
    }
}
