package dev.calve.internal.convert;

import dev.calve.DateOrder;
import dev.calve.EpochUnit;
import dev.calve.internal.rejects.Reason;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.StructType;
import org.jspecify.annotations.Nullable;

/** The settings of one table's slots, and what the current record asks of the table's schema. */
public final class Conversion {
  final EpochUnit epochUnit;
  final Numeral numeral = new Numeral();
  final TimeText time = new TimeText();

  private final Predicate<String> pinned;
  private final Map<Integer, Type> widenings = new HashMap<>();
  private @Nullable Misfit wish;
  private final Set<StructType> declared = new LinkedHashSet<>();
  private @Nullable StructType lastDeclared;
  private DateOrder dateOrder = DateOrder.AUTO;
  PartitionSpec spec = PartitionSpec.unpartitioned();

  /** {@code pinned} tells the columns, by path, whose type an option names. */
  public Conversion(EpochUnit epochUnit, Predicate<String> pinned) {
    this.epochUnit = epochUnit;
    this.pinned = pinned;
  }

  /** Tells the slots that are created from now on which values must also make a partition. */
  public void partitionBy(PartitionSpec current) {
    spec = current;
  }

  void declare(StructType written) {
    if (written != lastDeclared) {
      lastDeclared = written;
      declared.add(written);
    }
  }

  /** The schemas that records have declared. */
  public Set<StructType> declared() {
    return declared;
  }

  void assume(DateOrder order) {
    dateOrder = order;
  }

  /** The order of day and month in the current record's dates. */
  DateOrder dateOrder() {
    return dateOrder;
  }

  public void startRecord() {
    if (wish != null) {
      wish = null;
      widenings.clear();
    }
  }

  /**
   * Why the record does not fit as the table is, if a change of schema would cure it. A wish does
   * not end the record, so that one which is bad anyway changes nothing.
   */
  public @Nullable Misfit wish() {
    return wish;
  }

  /** The wider types that the record needs, by field id. */
  public Map<Integer, Type> widenings() {
    return widenings;
  }

  /** Of two types that widen the same column, the one that holds both. */
  public static Type wider(Type one, Type other) {
    return TypeUtil.isPromotionAllowed(one, other.asPrimitiveType()) ? other : one;
  }

  void wishFor(Supplier<Misfit> reason) {
    if (wish == null) {
      wish = reason.get();
    }
  }

  void widen(Place place, Type wider, String what) {
    if (place.isInKey()) {
      // Iceberg cannot change the type of a map's keys.
      throw place.misfit(what, wider.toString());
    }
    if (pinned.test(place.path())) {
      throw new Misfit(
          Reason.WRONG_TYPE,
          place.cannotHold(what)
              + " To let it widen to "
              + wider
              + ", take it out of --columnTypes or --schema.");
    }
    widenings.merge(place.field().fieldId(), wider, Conversion::wider);
    wishFor(() -> place.misfit(what, wider.toString()));
  }
}
