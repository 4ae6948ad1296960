package org.ringspark.encrypt;

/**
 * Why one cell or key cannot be used. It never leaves this package: it fails the job as a user's
 * error, or becomes the reason beside a bad row. Its message shows no plaintext and no key.
 */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1L;

  Refusal(String reason) {
    super(reason, null, false, false);
  }

  /** Text from a table, cut down so that a damaged value cannot flood or forge a log line. */
  static String excerpt(Object untrusted) {
    String text = String.valueOf(untrusted).replaceAll("\\p{Cntrl}", "?");
    return text.length() <= 80 ? text : text.substring(0, 80) + "...";
  }
}
