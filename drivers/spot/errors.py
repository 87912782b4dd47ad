"""The SDK's exceptions, as sentences for the operator."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from bosdyn.client import auth, exceptions, lease

from drivers.interface import DriverError, Fault, FaultKind

SdkError = (exceptions.Error, lease.Error)
"""They share no base class but `Exception`."""


def owner_of(owner: Any) -> str:
    """A `LeaseOwner`, in words."""
    user = f" (user {owner.user_name})" if owner.user_name else ""
    return f"'{owner.client_name}'{user}" if owner.client_name else "another client"


def fault_of(error: BaseException, doing: str) -> Fault:
    """`doing` completes "Spot refused ..."."""
    if isinstance(error, DriverError):
        return error.fault
    if isinstance(error, auth.InvalidLoginError):
        return Fault(FaultKind.LINK, "Spot refused the user or the password.")
    if isinstance(error, exceptions.TimedOutError):
        return Fault(FaultKind.LINK, f"The link to Spot is lost: it did not answer {doing} in time.")
    if isinstance(error, exceptions.RpcError):
        return Fault(FaultKind.LINK, f"The link to Spot is lost: {_gist(error)}")
    if isinstance(error, exceptions.LeaseUseError | lease.Error):
        return Fault(FaultKind.LEASE, f"Spot refused {doing}, since the console does not hold the lease.")
    if isinstance(error, exceptions.ResponseError):
        told = getattr(error.response, "message", "") or getattr(error, "error_message", "") or _gist(error)
        return Fault(FaultKind.REJECTED, f"Spot refused {doing} ({type(error).__name__}): {told.rstrip('.')}.")
    return Fault(FaultKind.HARDWARE, f"The driver failed in {doing}: {error!r}.")


@contextmanager
def explained(doing: str) -> Iterator[None]:
    """Raise `DriverError` in place of the SDK's, and not from them, since they hold the request."""
    try:
        yield
    except SdkError as error:
        fault = fault_of(error, doing)
        raise DriverError(fault.kind, fault.message) from None


def _gist(error: BaseException) -> str:
    return " ".join((type(error).__doc__ or type(error).__name__).split())
