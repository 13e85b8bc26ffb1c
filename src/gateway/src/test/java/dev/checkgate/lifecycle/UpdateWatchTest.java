package dev.checkgate.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.settings.SettingsSources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.MapPropertySource;

class UpdateWatchTest {
  @TempDir private Path folder;

  private UpdateWatch watching(String location) {
    var first = new AbstractEnvironment() {};
    first
        .getPropertySources()
        .addFirst(new MapPropertySource("flags", Map.of("spring.config.import", location)));
    Supplier<?> read = () -> SettingsSources.contentOfFiles(SettingsSources.reread(first));
    return new UpdateWatch(read.get(), read);
  }

  private static List<Boolean> threePolls(UpdateWatch watch) {
    return List.of(watch.poll(), watch.poll(), watch.poll());
  }

  /** As the kubelet does: a new folder, and then a new link to it in one step. */
  private void publish(String version, String name, String text) throws IOException {
    Path data = Files.createDirectory(folder.resolve(".." + version));
    Files.setLastModifiedTime(Files.writeString(data.resolve(name), text), FileTime.fromMillis(0));
    Path link = Files.createSymbolicLink(folder.resolve("..data_tmp"), data.getFileName());
    Files.move(link, folder.resolve("..data"), StandardCopyOption.ATOMIC_MOVE);
    if (!Files.exists(folder.resolve(name))) {
      Files.createSymbolicLink(folder.resolve(name), Path.of("..data", name));
    }
  }

  @ParameterizedTest
  @DisabledOnOs(OS.WINDOWS)
  @CsvSource({"gate.yml, file:%s/gate.yml", "api-key, configtree:%s/"})
  void aSwappedLinkCountsThoughSizeAndTimeAreTheSame(String name, String location)
      throws Exception {
    publish("1", name, "a: 1");
    UpdateWatch watch = watching(location.formatted(folder));
    assertThat(threePolls(watch)).containsOnly(false);
    publish("2", name, "a: 2");
    assertThat(threePolls(watch)).containsExactly(false, true, false);
  }

  @Test
  void aHalfWrittenFileAndANewCommentDoNotCount() throws Exception {
    Path file = Files.writeString(folder.resolve("gate.yml"), "a: 1\nb: 2\n");
    UpdateWatch watch = watching("file:" + file);
    Files.writeString(file, "a: 1\n");
    assertThat(watch.poll()).isFalse();
    Files.writeString(file, "# Why.\na: 1\nb: 2\n");
    assertThat(threePolls(watch)).containsOnly(false);
  }

  @Test
  void anEditThatASignalAppliedAndThatWasUndoneAtOnceCounts() throws Exception {
    UpdateWatch watch = watching("file:" + Files.writeString(folder.resolve("gate.yml"), "a: 1"));
    watch.noteRead(List.of(Map.of("a", "2")));
    assertThat(threePolls(watch)).containsOnlyOnce(true);
  }

  @Test
  void aFileThatAppearsBreaksAndIsMendedCountsOnceEachTime() throws Exception {
    Path file = folder.resolve("gate.yml");
    UpdateWatch watch = watching("optional:file:" + file);
    for (String text : List.of("a: 1", "a: [", "a: 1")) {
      Files.writeString(file, text);
      assertThat(threePolls(watch)).as(text).containsExactly(false, true, false);
    }
  }
}
