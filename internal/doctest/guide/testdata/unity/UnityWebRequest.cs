#nullable enable
using System;
using System.Net.Http;
using System.Threading.Tasks;

namespace UnityEngine.Networking
{
    // The little of UnityWebRequest that the guide uses.

    public sealed class DownloadHandler
    {
        public byte[]? data { get; internal set; }
    }

    public sealed class UnityWebRequest : IDisposable
    {
        private readonly HttpClient http = new HttpClient();
        private readonly string url;

        private UnityWebRequest(string url) => this.url = url;

        public DownloadHandler downloadHandler { get; } = new DownloadHandler();

        public string? error { get; private set; }

        public static UnityWebRequest Get(string url) => new UnityWebRequest(url);

        public AsyncOperation SendWebRequest()
        {
            Task fetch = Fetch();
            return new AsyncOperation(() => fetch.IsCompleted);
        }

        public void Dispose() => http.Dispose();

        private async Task Fetch()
        {
            try
            {
                downloadHandler.data = await http.GetByteArrayAsync(url);
            }
            catch (HttpRequestException e)
            {
                error = e.Message;
            }
        }
    }
}
