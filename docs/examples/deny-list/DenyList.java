import dev.checkgate.blocking.BlockingCheck;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Turns away the accounts in a database table, and lets every other check go on. */
public final class DenyList implements BlockingCheck {
  private final String url =
      Objects.requireNonNull(System.getenv("DENY_LIST_JDBC_URL"), "DENY_LIST_JDBC_URL is not set");

  @Override
  public Optional<Answer> check(Request request) throws SQLException {
    List<String> accounts = request.headers().getOrDefault("X-Account", List.of());
    if (accounts.size() != 1) {
      return Optional.of(Answer.json(400, "{\"error\":\"send one X-Account header\"}"));
    }
    // Under real load, take the connection from a pool.
    try (var connection = DriverManager.getConnection(url);
        var query = connection.prepareStatement("SELECT 1 FROM deny_list WHERE account = ?")) {
      // Many drivers ignore interrupts, so they get a bound of their own.
      query.setQueryTimeout((int) request.remaining().toSeconds() + 1);
      query.setString(1, accounts.get(0));
      return query.executeQuery().next()
          ? Optional.of(Answer.json(403, "{\"verdict\":\"denied\"}"))
          : Optional.empty();
    }
  }
}
