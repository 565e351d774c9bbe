package dev.calve.internal.schema.query;

import java.util.List;
import java.util.Map;

/**
 * A query as the user gave it.
 *
 * @param inputTypes in the form of {@code --columnTypes}, for the columns of {@code events}
 * @param functions the class of each of the user's functions, by its name
 * @param functionJars where their jars are
 */
public record QueryText(
    String sql, String inputTypes, Map<String, String> functions, List<String> functionJars) {}
