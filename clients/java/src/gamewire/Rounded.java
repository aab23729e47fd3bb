package gamewire;

/** Any generated class. */
public interface Rounded {
    /** Changes each field to what a peer would decode. Doing so again changes nothing. */
    void wireRound();
}
