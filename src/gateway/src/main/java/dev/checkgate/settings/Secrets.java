package dev.checkgate.settings;

import java.util.regex.Pattern;

/** Hides the parts of settings that may be credentials. */
final class Secrets {
  private static final String MASK = "******";

  /** A caller's name may be its API key. */
  private static final Pattern SECRET_KEY =
      Pattern.compile(".*(\\.headers\\..*|\\.callers|password)");

  /** A key or a key store given in place of its file. */
  private static final Pattern KEY_MATERIAL = Pattern.compile("-----BEGIN|^base64:");

  private static final Pattern URL_KEY = Pattern.compile(".*(urls?|endpoint|proxy)");

  private Secrets() {}

  static String masked(String key, String value) {
    if (SECRET_KEY.matcher(key).matches() || KEY_MATERIAL.matcher(value).find()) {
      return MASK;
    }
    return URL_KEY.matcher(key).matches()
        ? value.replaceFirst("\\?.*", "?" + MASK).replaceFirst("//[^/]*@", "//" + MASK + "@")
        : value;
  }
}
