package dev.calve.internal.format.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.calve.internal.config.Limits;
import dev.calve.internal.format.RecordPath;
import dev.calve.internal.format.text.Framer;
import dev.calve.internal.format.text.Magic;
import dev.calve.internal.format.text.ReadBuffer;
import dev.calve.internal.ledger.rejects.Reason;
import dev.calve.internal.schema.convert.BadRecord;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The records that a run of messages or lines holds, in order: the elements of those that are
 * batches, and the others whole. A batch whose structure is broken stays whole, as one bad record.
 */
public final class Parts {
  /** The ordinal of a part that is a whole message. */
  public static final int WHOLE = -1;

  private static final int MESSAGE = 0;
  private static final int START = 1;
  private static final int END = 2;
  private static final int ORDINAL = 3;
  private static final int WIDTH = 4;

  private static final String TOO_MANY =
      ("Cannot read a message or line of more than %d records, or whose key and metadata take more"
              + " than %d GB once each record has them. Have its producer split it.")
          .formatted(Limits.BATCH_RECORDS, Limits.BATCH_SHARED_BYTES >> 30);

  private final byte[] data;
  private final ReadBuffer buffer;
  private final RecordPath path;
  private final PathFramer framer;
  private final BadRecord lacksArray;
  private final BitSet elements = new BitSet();
  private final List<@Nullable BadRecord> faults = new ArrayList<>();
  private int[] numbers = new int[16 * WIDTH];

  /** The messages lie in {@code data}. */
  public Parts(byte[] data, RecordPath path) {
    this.data = data;
    this.buffer = ReadBuffer.of(data);
    this.path = path;
    this.framer = new PathFramer(path, UTF_8);
    this.lacksArray = new BadRecord(Reason.MALFORMED, lacksArray(path));
  }

  private static String lacksArray(RecordPath path) {
    return "Cannot find an array of objects at "
        + BadRecord.quote(path.toString())
        + ". Correct --recordPath, or give it '.' to take each object as one record.";
  }

  /** Whether JSON that starts here is to be split. It mostly looks at one byte. */
  public static boolean isBatch(byte[] data, int start, int end, RecordPath path) {
    int at = start + Magic.byteOrderMark(data, start, end);
    while (at < end && (Framer.isBreak(data[at]) || JsonFramer.isSpace(data[at]))) {
      at++;
    }
    return at < end && (data[at] == '[' || (data[at] == '{' && !path.isTop()));
  }

  public void addWhole(int message) {
    add(message, 0, 0, WHOLE, null);
  }

  /** {@code sharedBytes} is the size of the message's key and metadata. */
  public void addBatch(int message, int start, int end, long sharedBytes) {
    int first = size();
    long most = Math.min(Limits.BATCH_RECORDS, Limits.BATCH_SHARED_BYTES / (1 + sharedBytes));
    boolean hasRecord = false;
    framer.resume(start, 0);
    while (framer.advance(buffer, end) || framer.finish(buffer)) {
      int from = (int) framer.start();
      int to = (int) framer.end();
      framer.next();
      boolean isStray = from < to && !framer.isElement() && (path.isTop() || data[from] != '{');
      if (framer.problem() != null || isStray) {
        reject(message, first, whyBroken(start, end));
        return;
      }
      if (from < to) {
        if (size() - first == most) {
          reject(message, first, new BadRecord(Reason.TOO_LARGE, TOO_MANY));
          return;
        }
        hasRecord |= framer.isElement() && data[from] == '{';
        elements.set(size(), framer.isElement());
        add(message, from, to, size() - first, framer.isElement() ? null : lacksArray);
      }
    }
    if (framer.isOpen() || (!hasRecord && size() > first)) {
      reject(message, first, whyBroken(start, end));
    }
  }

  /** Adds a part that is blank, and so makes no row. */
  public void addBlank(int message) {
    elements.set(size());
    add(message, 0, 0, 0, null);
  }

  public int size() {
    return faults.size();
  }

  /** The index of the message or line that a part is from. */
  public int message(int part) {
    return numbers[part * WIDTH + MESSAGE];
  }

  /** Its place among its message's parts, from 0, or {@link #WHOLE}. */
  public int ordinal(int part) {
    return numbers[part * WIDTH + ORDINAL];
  }

  /** Where in the messages' bytes a part starts that is not whole. */
  public int start(int part) {
    return numbers[part * WIDTH + START];
  }

  public int end(int part) {
    return numbers[part * WIDTH + END];
  }

  /** False for a whole message, and for an object that lacks the path among others that have it. */
  public boolean isElement(int part) {
    return elements.get(part);
  }

  /** Why a part that is no element cannot be read. */
  public @Nullable BadRecord fault(int part) {
    return faults.get(part);
  }

  private void reject(int message, int first, BadRecord why) {
    elements.clear(first, size());
    faults.subList(first, size()).clear();
    add(message, 0, 0, WHOLE, why);
  }

  private BadRecord whyBroken(int start, int end) {
    JsonScanner json = new JsonScanner();
    try {
      json.reset(data, start, end);
      json.skip(0);
      json.expectEnd();
    } catch (BadRecord broken) {
      return broken;
    }
    return path.isTop()
        ? new BadRecord(
            Reason.MALFORMED,
            "Cannot read the record as JSON: expected an object, or an array of objects.")
        : lacksArray;
  }

  private void add(int message, int start, int end, int ordinal, @Nullable BadRecord fault) {
    int at = size() * WIDTH;
    if (at == numbers.length) {
      numbers = Arrays.copyOf(numbers, 2 * at);
    }
    numbers[at + MESSAGE] = message;
    numbers[at + START] = start;
    numbers[at + END] = end;
    numbers[at + ORDINAL] = ordinal;
    faults.add(fault);
  }
}
