"""Made-up credentials, generated when the tests run."""

from functools import cache

from hookwright.detect import secrets


@cache
def token(rule_name, seed=0):
    """Return the secret in a rule's first example, such as `token("github-token")`."""
    (rule,) = (rule for rule in secrets.rules() if rule.name == rule_name)
    findings = secrets.find(secrets.expand(rule.stops[0], seed))
    return next(finding.identity for finding in findings if finding.rule == rule)


def password(seed=0):
    """Return 18 letters and digits, which are a secret only under a name such as `password`."""
    return secrets.expand("{{password}}", seed)
