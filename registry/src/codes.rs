//! The codes of the diagnostics that a registry can give.

wa_common::codes! {
    UNAPPROVED_LICENCE = Problem "unapproved-licence":
        "A package's licence needs your approval: add `--approve`.";
    REGISTRY_ADDRESS = Problem "registry-address":
        "The registry's address is neither a URL that `wa` can use nor a folder.";
    PRINCIPLE_NAME = Problem "principle-name":
        "The name is not `slug`, `handle/slug` or either with `@N`.";
    NOT_SIGNED_IN = Problem "not-signed-in":
        "There is no token that the registry accepts, or the code for signing in has expired.";
    REGISTRY_INSECURE = Problem "registry-insecure":
        "The token would have to travel to another machine over plain HTTP.";
    NOT_IN_REGISTRY = Problem "not-in-registry":
        "The registry has no such principle or revision, or shows it only to its author.";
    REGISTRY_UNREACHABLE = Problem "registry-unreachable":
        "No connection to the registry could be made, so nothing was sent.";
    REGISTRY_BUSY = Problem "registry-busy":
        "The registry takes no requests just now, and processed nothing.";
    REGISTRY_REFUSED = Problem "registry-refused":
        "The registry refused the request, or responded with a redirect.";
    REGISTRY_FAILED = Problem "registry-failed":
        "The registry failed, or its response was late, cut off or unreadable.";
    UPLOAD_UNCONFIRMED = Problem "upload-unconfirmed":
        "An upload got no clear response, so it may or may not have arrived.";
    VISIBILITY_IS_SET = Problem "visibility-is-set":
        "`package.json` sets the visibility, so a command cannot change it.";
    UNSAFE_PATH = Problem "unsafe-path":
        "An upload or a revision has a path that cannot be written safely into a folder.";
    WINDOWS_NAME = Warning "windows-name":
        "An upload has a file that `wa pull` cannot write on Windows, such as `aux.ts`.";
    STALE_PULL = Problem "stale-pull":
        "The registry has a newer revision than the pulled one, and publishing would undo it.";
    REGISTRY_FILE = Problem "registry-file":
        "The settings, a folder registry or a pulled file cannot be read, understood or written.";
}
