package dev.halfkey.server.internal.policy;

import java.util.List;

/** Which clients may approve a request, and how many of them must. */
public record ApprovalRule(List<String> approvers, int quorum) {}
