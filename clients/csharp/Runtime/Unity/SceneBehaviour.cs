#nullable enable
#if UNITY_5_3_OR_NEWER
using System;
using System.Collections;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Gamewire.Scenes;
using UnityEngine;

namespace Gamewire.Unity
{
    /// <summary>The prefab for one kind of entity.</summary>
    [Serializable]
    public struct KindPrefab
    {
        /// <summary>The entity's name in the schema.</summary>
        public string kind;

        /// <summary>A kind without one gets no object.</summary>
        public GameObject? prefab;
    }

    /// <summary>
    /// Plays in a server's scene while it is enabled. It keeps an instance of a prefab for each entity that is shown, at the
    /// entity's position and rotation. Derive from it to give the schema, the controls and the handlers.
    /// </summary>
    [DefaultExecutionOrder(-100)] // so that the game's own Updates see this frame's entities
    public abstract class SceneBehaviour : MonoBehaviour
    {
        /// <summary>Where the server listens.</summary>
        public string address = "127.0.0.1:40000";

        /// <summary>
        /// The server's http or https URL, for when UDP is blocked. A WebGL build uses only this, and takes an empty one
        /// to mean the server that the page came from.
        /// </summary>
        public string webAddress = "";

        /// <summary>The key that the server logs as it starts. A server on this machine needs none.</summary>
        public string serverKey = "";

        /// <summary>Asks to watch, and not to play.</summary>
        public bool spectate;

        /// <summary>A file in Application.persistentDataPath, by which a relaunched app gets its seat back. Two running copies must not share one.</summary>
        public string seatFile = "";

        /// <summary>The path of a demo, to play in place of a live game. The client's Playback has the controls.</summary>
        public string demo = "";

        /// <summary>Swaps the Y and Z of positions, to lay a 2D game on the ground of a 3D world.</summary>
        public bool swapYAndZ;

        /// <summary>What to make for each kind.</summary>
        public KindPrefab[] prefabs = Array.Empty<KindPrefab>();

        private readonly Dictionary<ulong, Body> bodies = new Dictionary<ulong, Body>();
        private readonly Dictionary<ulong, Body> leaving = new Dictionary<ulong, Body>(); // in this frame
        private readonly List<Body> drawing = new List<Body>();
        private Coroutine? loggingIn;

        /// <summary>The client, which is null unless this is enabled and <see cref="LogIn"/> has finished.</summary>
        public SceneClient? Client { get; private set; }

        /// <summary>The generated schema's Instance.</summary>
        protected abstract Schema Schema { get; }

    #if UNITY_WEBGL && !UNITY_EDITOR
        private string WebAddress => string.IsNullOrEmpty(webAddress) && !address.Contains("://") ? PageServer : webAddress;

        private static string PageServer => new Uri(Application.absoluteURL).GetComponents(UriComponents.SchemeAndServer, UriFormat.UriEscaped);
    #else
        private string WebAddress => webAddress;
    #endif

        /// <summary>Returns an entity's object, or null if it has none.</summary>
        public GameObject? ObjectOf(ulong id) => bodies.TryGetValue(id, out Body? body) || leaving.TryGetValue(id, out body) ? body.Object : null;

        /// <summary>Registers the game's controls and handlers with each new client.</summary>
        protected abstract void Setup(SceneClient client);

        /// <summary>
        /// Returns a coroutine to run before connecting, such as one that fetches the options' Token, or null for none.
        /// If it throws, no client is made. Disable and enable the component to try again.
        /// </summary>
        protected virtual IEnumerator? LogIn(SceneOptions options) => null;

        /// <summary>Makes a client. Override it to add transport settings to the options.</summary>
        protected virtual SceneClient Connect(SceneOptions options) =>
            string.IsNullOrEmpty(demo) ? SceneClient.Connect(address, Schema, options) : SceneClient.OpenDemo(demo, Schema);

        /// <summary>Makes an entity's object, or returns null for none. Override it and <see cref="Release"/> to use a pool.</summary>
        protected virtual GameObject? Create(IEntity entity, Vector3 position, Quaternion? rotation)
        {
            foreach (KindPrefab p in prefabs)
            {
                if (p.kind == entity.WireEntity.Name && p.prefab != null) return Instantiate(p.prefab, position, rotation ?? p.prefab.transform.rotation);
            }
            return null;
        }

        /// <summary>Does away with the object of an entity that has left.</summary>
        protected virtual void Release(GameObject body) => Destroy(body);

        /// <summary>Lists the schema's kinds in the inspector, when the component is added or reset.</summary>
        protected virtual void Reset() => prefabs = Schema.Kinds.Select(k => new KindPrefab { kind = k.Name }).ToArray();

        /// <summary>Logs in and connects.</summary>
        protected virtual void OnEnable()
        {
            foreach (KindPrefab p in prefabs.Where(p => Schema.Kinds.All(k => k.Name != p.kind)))
            {
                Debug.LogWarning($"Gamewire has a prefab for \"{p.kind}\", but the schema's kinds are {string.Join(", ", Schema.Kinds.Select(k => k.Name))}");
            }
            var options = new SceneOptions
            {
                ServerKey = serverKey,
                WebAddress = WebAddress,
                Spectate = spectate,
                SeatFile = string.IsNullOrEmpty(seatFile) ? null : Path.Combine(Application.persistentDataPath, seatFile),
            };
            IEnumerator? login = string.IsNullOrEmpty(demo) ? LogIn(options) : null;
            if (login == null) Join(options);
            else loggingIn = StartCoroutine(JoinAfter(login, options));
        }

        private IEnumerator JoinAfter(IEnumerator login, SceneOptions options)
        {
            while (login.MoveNext()) yield return login.Current;
            Join(options);
        }

        private void Join(SceneOptions options)
        {
            SceneClient client = Client = Connect(options);
            // A client finishes its frame even if a handler disables us, and perhaps enables us with another.
            client.OnSpawn<IEntity>((id, entity) =>
            {
                if (client == Client) Spawn(id, entity);
            });
            client.OnLeave<IEntity>(Leave);
            client.RoomEntered += _ => ReleaseAll(leaving); // their ids mean other entities here
            client.Drawn += Draw;
            client.Ended += reason => Debug.LogWarning($"Gamewire has stopped: {reason}");
            Setup(client);
        }

        /// <summary>Runs the client's frame.</summary>
        protected virtual void Update() => Client?.Update();

        /// <summary>Gives up the seat, and does away with every object.</summary>
        protected virtual void OnDisable()
        {
            if (loggingIn != null) StopCoroutine(loggingIn); // Unity lets a disabled component's coroutines run on
            loggingIn = null;
            SceneClient? client = Client;
            Client = null;
            ReleaseAll(bodies);
            ReleaseAll(leaving);
            client?.Close();
        }

        private void Spawn(ulong id, IEntity entity)
        {
            // After a drop-out or a seek every entity leaves and spawns in one frame, and keeps its object.
            if (leaving.Remove(id, out Body? kept))
            {
                bodies[id] = kept;
                return;
            }
            TryPlace(id, out Vector3 position);
            GameObject? made = Create(entity, position, entity is IRotated rotated ? (Quaternion)rotated.WireRotation() : (Quaternion?)null);
            if (made == null) return;
            var body = bodies[id] = new Body(id, made);
            foreach (EntityView view in body.Views) view.Attach(this, id);
        }

        private void Leave(ulong id, IEntity entity)
        {
            if (bodies.Remove(id, out Body? body)) leaving[id] = body;
        }

        private void Draw()
        {
            ReleaseAll(leaving);
            drawing.Clear();
            foreach (Body body in bodies.Values) drawing.Add(body); // a view may disable us, which empties bodies
            foreach (Body body in drawing)
            {
                IEntity? entity = Client?.Get<IEntity>(body.Id);
                if (entity == null || body.Object == null) continue; // the game has destroyed it
                if (TryPlace(body.Id, out Vector3 position)) body.Object.transform.position = position;
                if (entity is IRotated rotated) body.Object.transform.rotation = rotated.WireRotation();
                foreach (EntityView view in body.Views) Show(view, entity);
            }
        }

        // One view's mistake must not freeze the other objects.
        private static void Show(EntityView view, IEntity entity)
        {
            try
            {
                if (view != null) view.Show(entity);
            }
            catch (Exception e)
            {
                Debug.LogException(e, view);
            }
        }

        private bool TryPlace(ulong id, out Vector3 position)
        {
            Vec3 at = default;
            bool placed = Client?.TryGetPosition(id, out at) ?? false;
            position = swapYAndZ ? new Vector3(at.X, at.Z, at.Y) : new Vector3(at.X, at.Y, at.Z);
            return placed;
        }

        private void ReleaseAll(Dictionary<ulong, Body> gone)
        {
            foreach (Body body in gone.Values)
            {
                if (body.Object != null) Release(body.Object);
            }
            gone.Clear();
        }

        private sealed class Body
        {
            public readonly ulong Id;
            public readonly GameObject Object;
            public readonly EntityView[] Views;

            public Body(ulong id, GameObject made) => (Id, Object, Views) = (id, made, made.GetComponentsInChildren<EntityView>(true));
        }
    }
}
#endif
