package dev.checkgate.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class RecipesPageTest {
  @Test
  void thePageLinksExactlyTheFilesOfTheRecipes() throws IOException {
    var linked =
        Pattern.compile("]\\(examples/([^)]+)\\)")
            .matcher(Files.readString(Path.of("docs/recipes.md")))
            .results()
            .map(link -> Recipe.EXAMPLES.resolve(link.group(1)))
            .distinct();
    try (var files = Files.walk(Recipe.EXAMPLES)) {
      assertThat(files.filter(file -> Files.exists(file.resolveSibling("checkgate.yml"))))
          .containsExactlyInAnyOrderElementsOf(linked.toList());
    }
  }
}
