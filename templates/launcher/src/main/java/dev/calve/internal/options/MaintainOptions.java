package dev.calve.internal.options;

/** The flags of {@code maintain}. */
public interface MaintainOptions extends RejectsOptions, MaintenanceOptions {}
